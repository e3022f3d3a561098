#pragma once

// Every format of list comes down to the same entries. docs/lists.md gives the rules.

#include <cstdint>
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

/// What a list is read for. It settles what the text leaves open, such as whether "%100" is a name.
enum class ListUse : std::uint8_t {
  works,  ///< cliques or triplets: each entry has a work
  names,  ///< a set of tracks
  ids,    ///< the rows of a matrix, in their order
};

/// What the user should know about how a list was read, above all which lines gave no entry.
using ListNotes = std::vector<std::string>;

/// There is at least one entry.
std::vector<ListEntry> parse_list(std::string_view bytes, ListUse use, ListNotes& notes,
                                  const ListReader::CountKnown& count_known = {});

}  // namespace coverseek
