#pragma once

// An alignment as the commands show it.

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "coverseek/compare.hpp"
#include "output.hpp"

namespace coverseek::program {

/// Seconds that are not known are null.
Record stretch_record(const Stretch& stretch);
Record alignment_record(const Alignment& alignment);

/// Two fields of CSV, the start and the end. Seconds that are not known are empty.
std::string csv_seconds(const Stretch& stretch);
/// Eight fields: the score, verdict, key and tempo, and the seconds of A and of B.
std::string csv_alignment(const std::optional<Alignment>& alignment);

/// The cells of a table. A match that chance could explain has only its score.
struct AlignmentCells {
  explicit AlignmentCells(const std::optional<Alignment>& alignment);

  std::string score;
  std::string verdict;
  std::string key;
  std::string tempo;
  std::string a;
  std::string b;
};

}  // namespace coverseek::program
