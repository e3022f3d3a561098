#pragma once

// The files that a catalog's tracks came from.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "catalog/tracks.hpp"

namespace coverseek {

/// What tells, without reading it, whether a file has changed.
struct Stamp {
  std::int64_t size = 0;
  std::int64_t modified = 0;
  /// These tell apart files that are alike in the first two. They say little by themselves, as they
  /// change with a file's permissions, and on some file systems at each mount.
  std::int64_t inode = 0;
  std::int64_t inode_changed = 0;

  bool operator==(const Stamp&) const = default;

  /// Empty if the file cannot be reached.
  static std::optional<Stamp> of(const std::string& path);
  [[nodiscard]] std::pair<std::int64_t, std::int64_t> size_and_time() const {
    return {size, modified};
  }
};

/// True only if the system says that there is no such file, and not if it cannot tell.
bool is_gone(const std::string& path);

/// Whether a file of the catalog is gone, or is now reached through a link to another folder.
bool has_left(const std::string& path);

/// One track of one file.
struct Source {
  std::string path;
  Stamp stamp;  ///< `modified` is 0 if the file has to be read again
  Key key;
  std::string id;
  std::string front_end;
};

/// The tracks that each file gave.
std::vector<std::vector<Source>> tracks_from(const Store& store,
                                             std::span<const std::string> paths);

/// The files that each track came from. A file of many tracks comes without its stamp, since
/// whoever copies one track may not have the others.
std::vector<std::vector<Source>> files_of(const Store& store, std::span<const Key> keys);

/// Each `size_and_time` that several of the catalog's files have.
std::vector<std::pair<std::int64_t, std::int64_t>> shared_stamps(const Store& store);

/// The catalog's files in a folder and in those under it, sorted.
std::vector<std::string> files_under(const Store& store, const std::string& folder);

}  // namespace coverseek
