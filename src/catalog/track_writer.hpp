#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "catalog/sources.hpp"
#include "coverseek/error.hpp"

namespace coverseek {

/// Changes a catalog's tracks, batch by batch.
class TrackWriter {
 public:
  enum class Outcome : std::uint8_t { added, updated, moved, unchanged };
  struct Placement {
    Key key;
    Outcome outcome;
  };

  using IdOfFile = std::string_view (*)(std::string_view path);

  explicit TrackWriter(const WriteLock& lock) : lock_(lock), db_(lock.store().db()) {}

  /// Commits what `change` does by the functions below, with the new chroma in one shard.
  /// Returns the tracks that have new chroma.
  Keys commit(const std::function<void()>& change);

  /// The id is a path if it equals `source`, which is empty for a track that has no file. A track
  /// with no chroma only makes sure that its id is there. Throws `Conflict`, and changes nothing,
  /// rather than overwrite the track of another file.
  Placement put(const Track& track, const std::string& source);

  /// Puts a track of another catalog, with its files. It never replaces or moves a track.
  Placement copy(const Track& track, const std::vector<Source>& files);

  /// A track that has only imported vectors, and whose id names exactly one of these files, takes
  /// that file's id, so that its chroma will join it.
  void expect_files(std::span<const std::string> paths, IdOfFile id_of, const Runtime& runtime);

  /// Notes that all of a file's tracks have been put. Retires those that it used to hold.
  void finish_file(const std::string& path, Stamp stamp);

  /// Retires the file's tracks, unless another file holds them too. Returns how many went.
  std::size_t forget_file(const std::string& path);

  void retire(Key key);

 private:
  Placement place(const Track& track, const std::string& source, bool id_is_path);
  Key insert(const Track& track, bool id_is_path);
  std::size_t stage_chroma(const Track& track);
  bool drop_gone_sources(Key key);
  void pass_on_imported_vectors();
  Key moved_track(std::uint64_t content);
  std::size_t unlink(const std::string& path, const Keys& keys);

  const WriteLock& lock_;
  const sql::Database& db_;
  std::size_t first_new_beat_ = 0;
  Keys staged_;
  std::vector<Beat> chroma_;
  std::vector<float> times_;
  std::unordered_map<std::uint64_t, Keys> orphans_;  // tracks whose files are gone, by fingerprint
  std::map<Key, Key> replaced_;                      // in this batch: the old key, by the new
};

/// Two different tracks claim one id.
class Conflict : public Error {
 public:
  using Error::Error;
};

}  // namespace coverseek
