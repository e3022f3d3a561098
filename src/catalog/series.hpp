#pragma once

// Bulk data is kept in series. A series is two arrays that only ever grow: a main one and a side
// one. Series 0 has every track's chroma, with the beats' times at its side. Each other series is a
// set of catalog/track_data.hpp. A series is cut into immutable shards, each a pair of .npy files.

#include <cstdint>
#include <string>
#include <vector>

#include "base/file.hpp"
#include "catalog/damage.hpp"
#include "catalog/store.hpp"

namespace coverseek {

struct Series {
  struct Array {
    std::string name;
    std::string type;  ///< as NumPy spells it, such as "<f4"
    std::size_t columns;

    [[nodiscard]] std::size_t row_bytes() const { return columns * (type.back() - '0'); }
  };

  std::int64_t number;
  Array main;
  Array side;
  std::string remedy;  ///< what the user is told to do about a damaged shard
};

inline const Series chroma_series{0, {"chroma", "<u2", 12}, {"times", "<f4", 1}, start_again};

/// A shard, in memory. It stays readable when a writer has replaced it.
class Shard {
 public:
  struct Entry {
    std::int64_t number;
    std::size_t first_row;
    std::size_t rows;
    std::size_t side_rows;
    std::uint64_t checksum;
  };

  Shard(const Store& store, const Series& series, const Entry& entry);

  [[nodiscard]] const Entry& entry() const { return entry_; }
  [[nodiscard]] Bytes main() const { return main_; }
  [[nodiscard]] Bytes side() const { return side_; }

  /// Reads it all, and throws if the checksum is wrong.
  void verify() const;

 private:
  Entry entry_;
  std::string name_;
  std::string remedy_;
  std::vector<MappedFile> files_;
  std::vector<std::string> copies_;
  Bytes main_;
  Bytes side_;
};

/// In order. Map them in the same transaction: a writer deletes files only after it has committed.
std::vector<Shard::Entry> list_shards(const Store& store, const Series& series);

/// The length of the main array.
std::size_t series_rows(const Store& store, const Series& series);

/// Writes and syncs the rows, inside a `commit`. Small shards at the end of the series are joined
/// with the new one, so that any number of small appends leaves only a few.
void append_rows(const WriteLock& lock, const Series& series, Bytes main, Bytes side);

/// Deletes the files of all the shards, and leaves them listed.
void delete_files(const WriteLock& lock, const Series& series);

}  // namespace coverseek
