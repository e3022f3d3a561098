#include "search/named.hpp"

#include "base/fail.hpp"
#include "catalog/names.hpp"
#include "chroma/front_ends.hpp"
#include "coverseek/search.hpp"

namespace coverseek {

std::vector<Named> tracks_or_files(const Store& store, const Names& names) {
  const Snapshot snapshot(store);
  std::error_code ignored;
  Keys keys = keys_of(store, names);
  std::vector<std::size_t> tails;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (keys[i] != 0) continue;
    // A new "song.mp3" in the current folder is not the catalog's "/music/song.mp3".
    if (file_kind(names[i]) != FileKind::other &&
        std::filesystem::is_regular_file(names[i], ignored)) {
      keys[i] = key_of(store, path_id(names[i]));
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
    } else {
      const bool is_there = names[i] == "-" || std::filesystem::exists(names[i], ignored);
      found.push_back({is_there ? Named::Kind::file : Named::Kind::nothing, names[i]});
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
