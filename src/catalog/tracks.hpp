#pragma once

// Reading a catalog's tracks. A key stays readable after its track is retired, so a job that has
// chosen its keys is not disturbed by a writer.

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "catalog/series.hpp"
#include "catalog/store.hpp"
#include "coverseek/track.hpp"

namespace coverseek {

/// Ascending, unless said otherwise.
using Keys = std::vector<Key>;

/// The live tracks that have at least `least_beats`. Keys have no gaps, so only the few tracks that
/// are left out have to be read.
Keys live_keys(const Store& store, std::size_t least_beats = 0);

/// The live tracks that have only imported vectors.
Keys keys_without_chroma(const Store& store);

/// The tracks that were removed or replaced.
Keys retired_keys(const Store& store);

/// Where `key` is in `keys`, or would be.
inline std::size_t position(std::span<const Key> keys, Key key) {
  return std::ranges::lower_bound(keys, key) - keys.begin();
}

inline bool contains(std::span<const Key> keys, Key key) {
  return std::ranges::binary_search(keys, key);
}

/// `table[place]` for each of `places`.
template <class Table>
auto picked(const Table& table, const auto& places) {
  std::vector<std::ranges::range_value_t<Table>> values(places.size());
  std::ranges::transform(places, values.begin(), [&](auto place) { return table[place]; });
  return values;
}

Keys intersection(const Keys& a, const Keys& b);
Keys difference(const Keys& a, const Keys& b);
/// Sorts, and drops repeats and 0.
Keys to_key_set(Keys keys);

/// The live track with exactly this id, or 0.
Key key_of(const Store& store, std::string_view id);
Keys keys_of(const Store& store, std::span<const std::string> ids);

/// A track's row, without the bulk data.
struct TrackEntry {
  Track track;  ///< with no chroma or times
  std::uint64_t fingerprint = 0;
  std::size_t first_beat = 0;
  std::size_t beats = 0;
};

/// The keys may come in any order, here and below.
std::vector<TrackEntry> track_entries(const Store& store, std::span<const Key> keys);

/// Copies of whole tracks.
std::vector<Track> load_tracks(const Store& store, std::span<const Key> keys);

/// The shards of chroma, each mapped when it is first needed. Use it within one transaction.
class ChromaShards {
 public:
  ChromaShards() = default;
  explicit ChromaShards(const Store& store)
      : store_(&store), entries_(list_shards(store, chroma_series)) {}

  /// A track's chroma and times.
  std::pair<Chroma, std::span<const float>> at(std::size_t first_beat, std::size_t beats);

 private:
  const Store* store_ = nullptr;
  std::vector<Shard::Entry> entries_;
  std::map<std::int64_t, Shard> mapped_;  // by number
};

/// Tracks that are copied in memory come in batches of about this many beats, which is 56 MB.
inline constexpr std::size_t batch_beats = 2'000'000;

/// Some tracks' chroma, in the shards that hold it.
class ChromaBatch {
 public:
  ChromaBatch() = default;
  /// Takes the first of `keys`, and those after it until the batch has `enough_beats`.
  ChromaBatch(const Store& store, std::span<const Key> keys, std::size_t enough_beats = SIZE_MAX);

  [[nodiscard]] std::size_t size() const { return chroma.size(); }
  /// Reads the chroma from disk now, so that whoever uses it will not wait.
  void prefetch() const;

  std::vector<Chroma> chroma;
  std::vector<std::span<const float>> times;

 private:
  ChromaShards shards_;
};

/// How many live tracks each front end made. Tracks with no chroma count under "".
std::map<std::string, std::size_t> front_end_counts(const Store& store);

/// Whether any track has more than imported vectors.
bool has_chroma(const Store& store);

std::uint64_t fingerprint(Chroma chroma);

}  // namespace coverseek
