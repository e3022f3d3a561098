#pragma once

// The distance matrix of MIREX's cover song task. Fields are separated by tabs:
//
//   any text that names the system
//   1    /music/a.wav                   each file, with its number
//   2    /music/b.wav
//   Q/R  1    2                         the numbers of the references
//   2    0.7  0                         a query's number, and its distances

#include <memory>
#include <string>

#include "base/file.hpp"
#include "input/distance_rows.hpp"

namespace coverseek {

/// Finds the rows, but leaves their values to be parsed when they are read. Errors leave it to the
/// caller to name the file.
std::shared_ptr<const DistanceRows> read_mirex(std::shared_ptr<const MappedFile> file);

/// The text of a matrix, piece by piece. The references are numbered first.
class MirexText {
 public:
  MirexText(std::string_view title, const Names& queries, const Names& references);

  /// All that comes before the first query's line.
  [[nodiscard]] const std::string& heading() const { return heading_; }
  /// Each value has the fewest digits that give it back exactly.
  [[nodiscard]] std::string line(std::size_t query, std::span<const double> distances) const;

 private:
  std::string heading_;
  std::vector<std::size_t> numbers_;  // of the queries
};

}  // namespace coverseek
