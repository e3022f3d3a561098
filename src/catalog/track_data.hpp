#pragma once

// What a catalog keeps for each track beside its chroma: a model's vectors, imported ones, or
// anything else that comes as rows of numbers.

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "catalog/recordings.hpp"

namespace coverseek {

struct DataSet {
  std::string id;    ///< equal only for sets with the same content, such as a model's hash
  std::string name;  ///< for people
  std::size_t columns = 0;
  bool imported = false;     ///< it does not come from the chroma, and cannot be computed again
  std::string type = "<f4";  ///< as NumPy spells it
  bool ragged = false;       ///< a track has any number of rows, and not exactly one

  /// It is ragged if the catalog has it so, which it is once a track has had several vectors.
  static DataSet of_import(const std::string& name, std::size_t columns) {
    return {"imported," + name, name, columns, true};
  }
  [[nodiscard]] std::size_t row_bytes() const {
    return Series::Array{"", type, columns}.row_bytes();
  }
};

/// How many tracks to commit at a time, if each has a row of this size: up to 64 MiB of them.
inline std::size_t batch_tracks(std::size_t row_bytes) {
  return std::min<std::size_t>((std::size_t{64} << 20) / row_bytes, 1 << 15);
}

std::vector<DataSet> data_sets(const Store& store);

/// Where a set is kept; empty until it has rows. Throws if the catalog's set has other columns.
std::optional<Series> series_of(const Store& store, const DataSet& set);

/// The rows of some tracks, one track after the other. Copies share the memory.
struct TrackRows {
  Bytes values;
  /// Each track's key. In a ragged set, the number of its rows follows each key.
  std::span<const std::uint32_t> index;
  std::shared_ptr<const void> owner;

  /// Takes over `values`, which is a `Matrix` or a vector.
  static TrackRows of(auto values, std::vector<std::uint32_t> index) {
    const auto both =
        std::make_shared<std::pair<decltype(values), Keys>>(std::move(values), std::move(index));
    if constexpr (requires { values.values(); }) {
      return {bytes_of(both->first.values()), both->second, both};
    } else {
      return {bytes_of(both->first), both->second, both};
    }
  }
  /// For a ragged set, where track `keys[i]` has `counts[i]` rows.
  static TrackRows ragged(auto values, std::span<const Key> keys,
                          std::span<const std::uint32_t> counts) {
    std::vector<std::uint32_t> index;
    for (std::size_t i = 0; i < keys.size(); ++i) index.insert(index.end(), {keys[i], counts[i]});
    return of(std::move(values), std::move(index));
  }
  /// Copies `rows[i]` as the rows of `keys[i]`, and leaves out those that are null.
  static TrackRows gather(const DataSet& set, std::span<const Key> keys,
                          std::span<const Bytes> rows);
};

/// A set's rows, in shards or in memory. A track's later rows replace its earlier ones.
class TrackData {
 public:
  explicit TrackData(DataSet set) : set_(std::move(set)) {}
  TrackData(const Store& store, DataSet set) : set_(std::move(set)) { map(store); }

  /// Once it is mapped, it is ragged if the catalog's is.
  [[nodiscard]] const DataSet& set() const { return set_; }

  /// Maps all that the catalog has of the set now. The rows in memory stay.
  void map(const Store& store);
  /// In memory only.
  void add(TrackRows rows) { parts_.push_back(std::move(rows)); }
  /// Leaves each track with only the rows that were imported for that very track.
  void stop_sharing() { loans_.clear(); }

  /// Those of `keys` that are not in the set.
  [[nodiscard]] Keys missing(std::span<const Key> keys) const;
  /// Each track's rows, or null if it is not in the set. The keys may come in any order.
  [[nodiscard]] std::vector<Bytes> rows_of(std::span<const Key> keys) const;
  /// The same for a set of float32, as each track's first row.
  [[nodiscard]] std::vector<const float*> vectors_of(std::span<const Key> keys) const;

 private:
  template <class Convert>
  auto by_key(std::span<const Key> keys, Convert convert) const;

  DataSet set_;
  std::vector<TrackRows> parts_;
  std::size_t mapped_ = 0;   // how many of the parts, from the first on, are shards
  std::vector<Loan> loans_;  // if the set is imported
};

/// The data that a series of jobs has used, so that what could not be stored is computed only once.
class KeptData {
 public:
  TrackData& operator[](const DataSet& set) { return sets_.try_emplace(set.id, set).first->second; }

 private:
  std::map<std::string, TrackData> sets_;
};

/// Inside a `commit`.
void append_data(const WriteLock& lock, const DataSet& set, const TrackRows& rows);

/// Rewrites a set that has one row for each track, so that tracks may have any number. Returns the
/// set as it is then. It does its own `commit`.
DataSet make_ragged(const WriteLock& lock, DataSet set);

/// Deletes the set's files ahead of `drop_data`, if the disk has no room even for that change.
void make_room_to_drop(const WriteLock& lock, const DataSet& set);

/// Inside a `commit`. It reads no shard, so it also rids a catalog of damaged ones. Returns for
/// how many tracks it had rows.
std::size_t drop_data(const WriteLock& lock, const DataSet& set);

}  // namespace coverseek
