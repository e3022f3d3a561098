#pragma once

// How lists and options name tracks: by id, or by a tail of a file's path that starts at a folder
// or at the file's name, with or without the extension. Names that differ only in their Unicode
// form are the same.

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "catalog/tracks.hpp"
#include "coverseek/lists.hpp"

namespace coverseek {

/// Tells whether any of many names fits a path or an id, without a catalog.
class NameSet {
 public:
  /// Full paths from Windows fit only if the `paths` that they are meant for are given.
  explicit NameSet(const Names& listed, std::span<const std::string> paths = {});
  /// Which of the names fit, ascending.
  [[nodiscard]] std::vector<std::size_t> fitting(std::string_view id) const;
  [[nodiscard]] bool matches(std::string_view id) const { return !fitting(id).empty(); }

 private:
  std::unordered_multimap<std::string, std::size_t> names_;
};

/// The live track of each name, or 0 where there is none. Throws, and shows the candidates, if a
/// name fits several.
Keys find_tracks(const Store& store, std::span<const std::string> names);

/// As `find_tracks`, but a name with no track is an error too.
Keys require_tracks(const Store& store, std::span<const std::string> names);

/// The tracks that `names` name, as a set. Tells the user how many name none, as "3 of the 9 `what`
/// are not in the catalog".
Keys find_listed(const Store& store, const Names& names, std::string_view what,
                 const Runtime& runtime);
/// The same, for the `keys` that were found for the names in some other `place`.
Keys found_set(const Keys& keys, const Names& names, std::string_view what, std::string_view place,
               const Runtime& runtime);

/// As `find_tracks`, among sorted ids: the place of each name, or `ids.size()` where there is none.
std::vector<std::size_t> find_among(const Names& ids, const Names& names);

Names all_names(const Cliques& cliques);

/// The tracks of each clique that the catalog has. Throws if two works name one track.
std::vector<Keys> find_cliques(const Store& store, const Cliques& cliques);
/// The same, with the `keys` that were found for `all_names(cliques)`.
std::vector<Keys> group_by_clique(const Keys& keys, const Cliques& cliques);

/// The live tracks of at least `least_beats`, narrowed to those named if there are names.
Keys select_tracks(const Store& store, std::size_t least_beats, const std::optional<Names>& only);

}  // namespace coverseek
