#include "catalog/tracks.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "base/fail.hpp"
#include "base/hash.hpp"

namespace coverseek {

Keys live_keys(const Store& store, std::size_t least_beats) {
  const Snapshot snapshot(store);
  const Keys others =
      to_key_set(store.db().column<Key>("SELECT key FROM tracks WHERE NOT live UNION ALL "
                                        "SELECT key FROM tracks WHERE live AND beats < ?",
                                        least_beats));
  const auto last = static_cast<Key>(store.db().number("SELECT max(key) FROM tracks"));
  Keys keys;
  keys.reserve(last);
  auto other = others.begin();
  for (Key key = 1; key <= last; ++key) {
    if (other != others.end() && *other == key) {
      ++other;
    } else {
      keys.push_back(key);
    }
  }
  return keys;
}

Keys keys_without_chroma(const Store& store) {
  return to_key_set(store.db().column<Key>("SELECT key FROM tracks WHERE live AND beats = 0"));
}

Keys retired_keys(const Store& store) {
  return store.db().column<Key>("SELECT key FROM tracks WHERE NOT live ORDER BY key");
}

Keys intersection(const Keys& a, const Keys& b) {
  Keys both;
  std::ranges::set_intersection(a, b, std::back_inserter(both));
  return both;
}

Keys difference(const Keys& a, const Keys& b) {
  Keys rest;
  std::ranges::set_difference(a, b, std::back_inserter(rest));
  return rest;
}

Keys to_key_set(Keys keys) {
  std::erase(keys, 0);
  std::ranges::sort(keys);
  keys.erase(std::ranges::unique(keys).begin(), keys.end());
  return keys;
}

Key key_of(const Store& store, std::string_view id) {
  return static_cast<Key>(store.db().number("SELECT key FROM tracks WHERE live AND id = ?", id));
}

Keys keys_of(const Store& store, std::span<const std::string> ids) {
  const Snapshot snapshot(store);
  Keys keys(ids.size());
  store.db().scan("SELECT id, key FROM tracks WHERE live AND id >= ? ORDER BY id", ids,
                  [&](std::size_t i, const sql::Cursor& row) { keys[i] = row.get<Key>(1); });
  return keys;
}

std::vector<TrackEntry> track_entries(const Store& store, std::span<const Key> keys) {
  const Snapshot snapshot(store);
  std::vector<TrackEntry> entries(keys.size());
  store.db().scan(
      "SELECT key, id, title, artist, front_end, album, composer, isrc, fingerprint, first_beat, "
      "beats "
      "FROM tracks WHERE key >= ? ORDER BY key",
      keys, [&](std::size_t i, const sql::Cursor& row) {
        const auto text = [&](int column) { return row.get<std::string>(column); };
        entries[i] = {{text(1), text(2), text(3), text(4), {}, {}, text(5), text(6), text(7)},
                      row.get<std::uint64_t>(8),
                      row.get<std::size_t>(9),
                      row.get<std::size_t>(10)};
      });
  return entries;
}

std::vector<Track> load_tracks(const Store& store, std::span<const Key> keys) {
  const ChromaBatch batch(store, keys);
  std::vector<Track> tracks;
  for (TrackEntry& entry : track_entries(store, keys)) {
    const std::size_t i = tracks.size();
    Track& track = tracks.emplace_back(std::move(entry.track));
    track.chroma.assign(batch.chroma[i].begin(), batch.chroma[i].end());
    track.times.assign(batch.times[i].begin(), batch.times[i].end());
  }
  return tracks;
}

std::pair<Chroma, std::span<const float>> ChromaShards::at(std::size_t first_beat,
                                                           std::size_t beats) {
  if (beats == 0) return {};
  const auto after = std::ranges::upper_bound(entries_, first_beat, {}, &Shard::Entry::first_row);
  if (after == entries_.begin() || first_beat + beats > after[-1].first_row + after[-1].rows)
    fail_as_damaged(store_->folder(), "the chroma of a track is missing");
  const Shard::Entry& entry = after[-1];
  const Shard& shard =
      mapped_.try_emplace(entry.number, *store_, chroma_series, entry).first->second;
  return {values_in<Beat>(shard.main()).subspan(first_beat - entry.first_row, beats),
          values_in<float>(shard.side()).subspan(first_beat - entry.first_row, beats)};
}

ChromaBatch::ChromaBatch(const Store& store, std::span<const Key> keys, std::size_t enough_beats) {
  const Snapshot snapshot(store);
  // Each track's first beat and length. A row that damage has removed then lies in no shard.
  std::vector<std::array<std::size_t, 2>> extents(keys.size(), {SIZE_MAX / 2, 1});
  store.db().scan("SELECT key, first_beat, beats FROM tracks WHERE key >= ? ORDER BY key", keys,
                  [&](std::size_t i, const sql::Cursor& row) {
                    extents[i] = {row.get<std::size_t>(1), row.get<std::size_t>(2)};
                  });
  shards_ = ChromaShards(store);
  for (std::size_t total = 0; size() < keys.size() && total < enough_beats;
       total += chroma.back().size()) {
    const auto [first, beats] = extents[size()];
    std::tie(chroma.emplace_back(), times.emplace_back()) = shards_.at(first, beats);
  }
}

void ChromaBatch::prefetch() const {
  const auto page = static_cast<std::size_t>(getpagesize());
  for (auto first = chroma.begin(), last = first; first != chroma.end(); first = ++last) {
    while (last + 1 != chroma.end() && last[1].data() == last->data() + last->size()) ++last;
    const auto* start = reinterpret_cast<const char*>(first->data());
    start -= reinterpret_cast<std::uintptr_t>(start) % page;
    const auto* end = reinterpret_cast<const char*>(last->data() + last->size());
    madvise(const_cast<char*>(start), end - start, MADV_POPULATE_READ);  // only a hint, if it fails
  }
}

std::map<std::string, std::size_t> front_end_counts(const Store& store) {
  std::map<std::string, std::size_t> counts;
  auto row = store.db().query("SELECT name, tracks FROM front_ends WHERE tracks > 0");
  while (row.next()) counts[row.get<std::string>(0)] = row.get<std::size_t>(1);
  return counts;
}

bool has_chroma(const Store& store) {
  const auto counts = front_end_counts(store);
  return counts.size() > counts.count("");
}

std::uint64_t fingerprint(Chroma chroma) { return Hash().add(bytes_of(chroma)).value(); }

}  // namespace coverseek
