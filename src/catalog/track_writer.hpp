#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "catalog/tracks.hpp"
#include "coverseek/error.hpp"

namespace coverseek {

/// What tells, without reading it, that a file is as it was.
struct Stamp {
  std::int64_t size = 0;
  std::int64_t modified = 0;

  /// Empty if the file cannot be reached.
  static std::optional<Stamp> of(const std::string& path);
};

/// Whether the system says that there is no such file, as opposed to not saying.
bool is_gone(const std::string& path);

struct KnownFile {
  std::size_t tracks = 0;
  std::string front_end;
};

/// What a file gave, if it was read whole when it had this stamp; else no tracks.
KnownFile unchanged_file(const Store& store, const std::string& path, Stamp stamp);

struct SourceFile {
  std::string path;
  Stamp stamp;  ///< `modified` is 0 if the file has to be read again
};

/// The files that each track came from.
std::vector<std::vector<SourceFile>> files_of(const Store& store, std::span<const Key> keys);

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
  void commit(const std::function<void()>& change);

  /// The id is a path if it equals `source`, which is empty for a track that has no file. A track
  /// with no chroma only makes sure that its id is there. Throws `Conflict`, and changes nothing,
  /// rather than overwrite the track of another file.
  Placement put(const Track& track, const std::string& source);

  /// Puts a track of another catalog, with its files. It never replaces or moves a track.
  Placement copy(const Track& track, const std::vector<SourceFile>& files);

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
