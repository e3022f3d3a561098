#include "search/named.hpp"

#include <unordered_map>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "catalog/names.hpp"
#include "chroma/front_ends.hpp"
#include "coverseek/search.hpp"

namespace coverseek {
namespace {

/// Finds files as names find tracks: in any Unicode form, and with a backslash for a slash.
class FileFinder {
 public:
  /// The path as the disk spells it, or empty if nothing is there.
  std::string operator()(std::string name) {
    std::error_code ignored;
    if (name == "-" || std::filesystem::exists(name, ignored)) return name;
    std::ranges::replace(name, '\\', '/');
    std::filesystem::path path;
    for (const std::filesystem::path& part : std::filesystem::path(name)) {
      if (exists(path / part, ignored)) {
        path /= part;
        continue;
      }
      const Spellings& spellings = spellings_in(path.empty() ? "." : path.string());
      const auto found = spellings.find(normalized(part.native()));
      if (found == spellings.end()) return "";
      path /= found->second;
    }
    return path;
  }

 private:
  using Spellings = std::unordered_map<std::string, std::string>;  // by their normal form

  const Spellings& spellings_in(const std::string& folder) {
    const auto [known, is_new] = folders_.try_emplace(folder);
    if (!is_new) return known->second;
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
      const std::string name = entry.path().filename();
      known->second.emplace(normalized(name), name);
    }
    return known->second;
  }

  std::unordered_map<std::string, Spellings> folders_;
};

}  // namespace

std::vector<Named> tracks_or_files(const Store& store, const Names& names) {
  Keys keys = keys_of(store, names);
  Names files(names.size());
  FileFinder find_file;
  std::vector<std::size_t> tails;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (keys[i] != 0) continue;
    files[i] = find_file(names[i]);
    // A new "song.mp3" in the current folder is not the catalog's "/music/song.mp3".
    if (file_kind(files[i]) != FileKind::other) {
      keys[i] = key_of(store, path_id(files[i]));
    } else {
      tails.push_back(i);
    }
  }
  for (auto tail = tails.begin(); const Key key : find_tracks(store, picked(names, tails)))
    keys[*tail++] = key;

  const std::vector<TrackEntry> entries = track_entries(store, keys);
  std::vector<Named> found;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (keys[i] != 0) {
      found.push_back({Named::Kind::track, entries[i].track.id});
    } else if (!files[i].empty()) {
      found.push_back({Named::Kind::file, files[i]});
    } else {
      found.push_back({Named::Kind::nothing, names[i]});
    }
  }
  return found;
}

Feature feature_of_catalog(const Store& store) {
  Feature feature = Feature::hpcp;
  for (const auto& [name, tracks] : front_end_counts(store))
    feature = feature_of(name).value_or(feature);
  return feature;
}

std::vector<Track> tracks_named(const Catalog& catalog, const Names& names,
                                const Runtime& runtime) {
  const std::vector<Named> found = tracks_or_files(catalog.store(), names);
  Paths files;
  for (const auto& [kind, name] : found) {
    if (kind == Named::Kind::nothing) fail("{}: {}", name, names_nothing);
    if (kind == Named::Kind::file) files.emplace_back(name);
  }
  std::vector<Track> read = read_tracks(files, feature_of_catalog(catalog.store()), runtime);
  std::vector<Track> tracks;
  for (auto next = read.begin(); const auto& [kind, name] : found) {
    tracks.push_back(kind == Named::Kind::file ? std::move(*next++) : catalog.track(name));
    if (tracks.back().chroma.empty()) fail("{}: has imported vectors, but no chroma", name);
  }
  return tracks;
}

}  // namespace coverseek
