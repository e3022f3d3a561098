#pragma once

// Lists of tracks and of covers. docs/lists.md shows the formats, which are told apart by content.
// A reader tells `runtime` of any line that might have been an entry and was not taken for one.

#include <filesystem>
#include <functional>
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

/// A table of works and tracks, or a list of SecondHandSongs, SHS100K, Da-TACOS, Discogs-VI or
/// covers80. Works that differ only in letter case are one. A track in two works is an error.
Cliques read_cliques(const std::filesystem::path& path, const Runtime& runtime = Runtime());

/// SecondHandSongs triplets: `%n`, then the query, its cover and another track.
std::vector<Triplet> read_triplets(const std::filesystem::path& path,
                                   const Runtime& runtime = Runtime());

/// The tracks of any of those lists, or of a file with a name on each line, in the file's order.
Names read_names(const std::filesystem::path& path, const Runtime& runtime = Runtime());

/// The id of each row of a matrix: a line each, or a table with a column of tracks.
Names read_ids(const std::filesystem::path& path, const Runtime& runtime = Runtime());

/// SHS100K and Discogs-VI leave it open what a track is called. The functions above take the names
/// of those data sets' own files; this takes the names that fit the most tracks. `list_reader` in
/// evaluate.hpp makes one for a catalog or a matrix.
class ListReader {
 public:
  /// How many of these names fit a track.
  using CountKnown = std::function<std::size_t(const Names&)>;

  explicit ListReader(Runtime runtime, CountKnown count_known = {})
      : runtime_(std::move(runtime)), count_known_(std::move(count_known)) {}

  [[nodiscard]] Cliques cliques(const std::filesystem::path& path) const;
  [[nodiscard]] Names names(const std::filesystem::path& path) const;
  [[nodiscard]] Names ids(const std::filesystem::path& path) const;

 private:
  Runtime runtime_;
  CountKnown count_known_;
};

/// As in covers80's two lists, each query is a cover of the reference in the same place. Empty
/// unless the lists are of one length, and no name comes twice.
Cliques paired_cliques(const Names& queries, const Names& references);

/// Paths, grouped by their folders. Throws if one has no folder, or all have the same.
Cliques folder_cliques(const Names& paths);

/// As CSV, with the works numbered.
void write_cliques(const Cliques& cliques, const std::filesystem::path& path);

}  // namespace coverseek
