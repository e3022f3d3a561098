#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/tracks.hpp"

namespace coverseek {

/// What some tracks are called, packed into one string. A track is read from the database once,
/// when it is first asked for. A *row* is a track's place in the keys.
class TrackLabels {
 public:
  struct Label {
    std::string_view id;
    std::string_view title;
    std::string_view artist;
    std::string_view album;
    std::string_view composer;
    std::string_view isrc;
  };

  /// `keys` must outlive this.
  TrackLabels(const Store& store, const Keys& keys);

  void load(std::span<const std::uint32_t> rows);
  /// The row must have been loaded. The result lasts until the next `load`.
  Label operator[](std::uint32_t row) const;

  /// Starts to bring a label into the cache.
  void prefetch(std::uint32_t row) const { __builtin_prefetch(&text_[starts_[row]]); }

  /// Loads all the rows, and returns them in the order of their ids.
  std::vector<std::uint32_t> rows_by_id();

 private:
  const Store& store_;
  const Keys& keys_;
  /// Of each row in `text_`; 0 until it is loaded. `calloc` touches no page before it is used.
  std::unique_ptr<std::size_t[], void (*)(void*)> starts_;
  std::string text_ = " ";  // each field of each label, after its length
};

/// The same keys in the order of their ids, which does not depend on how the catalog was filled.
inline Keys ordered_by_id(const Store& store, const Keys& keys) {
  return picked(keys, TrackLabels(store, keys).rows_by_id());
}

}  // namespace coverseek
