#pragma once

// The lists of SHS100K and Discogs-VI. Neither gives a track one name, and people name its file in
// several ways.

#include <optional>
#include <span>

#include "base/json_groups.hpp"
#include "input/list_entries.hpp"

namespace coverseek {

/// One way to name the tracks of a list.
struct Naming {
  std::string_view pattern;  ///< as a note shows it; empty for that of an ordinary table
  Names names;               ///< of each entry
};

/// Entries whose tracks have no names yet.
struct DataSetList {
  std::string_view data_set;
  std::vector<ListEntry> entries;
  std::vector<Naming> namings;      ///< first, that of the data set's own files
  std::vector<std::size_t> titles;  ///< the lines above the first entry
};

/// Empty unless each line starts with the numbers of a set and a version. `is_skipped` tells, by
/// its number from 1, whether a line is blank or a comment.
std::optional<DataSetList> parse_shs100k(std::span<const std::string_view> lines,
                                         const std::function<bool(std::size_t)>& is_skipped);

/// Of the members of Discogs-VI's light JSON.
DataSetList discogs_list(std::vector<JsonMember> members);

/// The entries, under the naming that fits the most tracks. There are none if that naming shows the
/// list to be an ordinary table.
std::vector<ListEntry> named_entries(DataSetList list, ListUse use,
                                     const ListReader::CountKnown& count_known, ListNotes& notes);

}  // namespace coverseek
