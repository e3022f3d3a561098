#pragma once

// Lists of tracks and of covers. docs/lists.md shows the formats, which are told apart by content.
// A reader tells `runtime` of any line that might have been an entry and was not taken for one.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "coverseek/runtime.hpp"

namespace coverseek {

/// Each names a track: by its id, or by any unique tail of its path, with or without the extension.
using Names = std::vector<std::string>;

/// The versions of each work.
using Cliques = std::vector<Names>;

struct Triplet {
  std::string query;
  std::string cover;
  std::string other;
};

/// A SecondHandSongs or MSD duplicates list, a table of works and tracks, or Da-TACOS metadata.
/// Works that differ only in letter case are one. A track in two works is an error.
Cliques read_cliques(const std::filesystem::path& path, const Runtime& runtime = Runtime());

/// SecondHandSongs triplets: `%n`, then the query, its cover and another track.
std::vector<Triplet> read_triplets(const std::filesystem::path& path,
                                   const Runtime& runtime = Runtime());

/// The tracks of any of those lists, or of a file with a name on each line, in the file's order.
Names read_names(const std::filesystem::path& path, const Runtime& runtime = Runtime());

/// The id of each row of a matrix: a line each, or a table with a column of tracks.
Names read_ids(const std::filesystem::path& path, const Runtime& runtime = Runtime());

/// As CSV, with the works numbered.
void write_cliques(const Cliques& cliques, const std::filesystem::path& path);

/// The places of a table's columns that have the tracks and the works.
struct ListColumns {
  std::optional<std::size_t> track;
  std::optional<std::size_t> work;
};

/// Goes by the names in the header, as the readers above do.
ListColumns find_list_columns(const std::vector<std::string>& header);

}  // namespace coverseek
