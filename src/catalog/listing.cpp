// Lists a catalog's tracks, or those that hold some text.

#include "backend/context.hpp"
#include "base/text.hpp"
#include "catalog/names.hpp"
#include "coverseek/catalog.hpp"

namespace coverseek {
namespace {

/// SQL's LIKE would take % and _ for wildcards, and knows the case of ASCII letters alone.
Keys tracks_holding(const Store& store, std::string_view text) {
  const std::string wanted = folded(text);
  Keys keys;
  auto row = store.db().query("SELECT key, id, title, artist FROM tracks WHERE live ORDER BY key");
  const auto holds = [&](int column) {
    return folded(row.get<std::string_view>(column)).find(wanted) != std::string::npos;
  };
  while (row.next()) {
    if (holds(1) || holds(2) || holds(3)) keys.push_back(row.get<Key>(0));
  }
  return keys;
}

/// In the order of their ids.
Keys tracks_to_list(const Store& store, const TrackFilter& filter, const Runtime& runtime) {
  const Snapshot snapshot(store);
  Keys keys = store.db().column<Key>("SELECT key FROM tracks WHERE live ORDER BY id");
  const auto narrow_to = [&](const Keys& chosen) {
    std::erase_if(keys, [&](Key key) { return !contains(chosen, key); });
  };
  if (filter.only) narrow_to(find_listed(store, *filter.only, "tracks of --only", runtime));
  if (!filter.text.empty()) narrow_to(tracks_holding(store, filter.text));
  return keys;
}

}  // namespace

void Catalog::list_tracks(const TrackFilter& filter,
                          const std::function<void(std::vector<TrackInfo>)>& take,
                          const Runtime& runtime) const {
  const Keys keys = tracks_to_list(*store_, filter, runtime);
  for_each_batch(keys, 4096, runtime, "listing tracks", [&](auto some) {
    std::vector<TrackInfo> tracks;
    tracks.reserve(some.size());
    for (TrackEntry& entry : track_entries(*store_, some)) {
      Track& track = entry.track;
      tracks.push_back({std::move(track.id), std::move(track.title), std::move(track.artist),
                        std::move(track.album), std::move(track.composer), std::move(track.isrc),
                        std::move(track.front_end), entry.beats});
    }
    take(std::move(tracks));
  });
}

}  // namespace coverseek
