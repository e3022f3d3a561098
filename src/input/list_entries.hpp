#pragma once

// Every format of list comes down to the same entries.

#include <string>
#include <string_view>
#include <vector>

#include "coverseek/lists.hpp"

namespace coverseek {

struct ListEntry {
  std::string track;
  std::string work;  ///< empty if the list names none
  std::size_t line;  ///< 0 in JSON
};

/// There is at least one entry.
std::vector<ListEntry> parse_list(std::string_view bytes);

/// The id of each row of a matrix: a table with a `track_id` column, a SecondHandSongs list, or
/// else an id on every line, whatever it starts with.
Names parse_ids(std::string_view bytes);

Cliques to_cliques(const std::vector<ListEntry>& entries);
std::vector<Triplet> to_triplets(const std::vector<ListEntry>& entries);

}  // namespace coverseek
