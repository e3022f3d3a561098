#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "catalog/sources.hpp"
#include "coverseek/compare.hpp"
#include "coverseek/error.hpp"

namespace coverseek {

/// Changes a catalog's tracks, batch by batch. A track's content decides which row it gets, before
/// its id does, so that its data follows it when files are renamed, swapped, or come back.
class TrackWriter {
 public:
  enum class Outcome : std::uint8_t { added, updated, moved, unchanged };
  struct Placement {
    Key key;
    Outcome outcome;
  };

  using IdOfFile = std::string_view (*)(std::string_view path);
  using Judge = std::function<Verdict(Chroma, Chroma)>;

  /// Only a writer that puts files needs a `judge`, to tell an edit from other music.
  explicit TrackWriter(const WriteLock& lock, Judge judge = {});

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

  /// This path is about to be put, and another file may have taken the old one's place, so the old
  /// chroma may turn up under another name first. A file that was only written to has not moved.
  void expect_other_file(const std::string& path, bool is_certain) {
    changing_.insert(path);
    if (is_certain) other_files_.insert(path);
  }

  /// Notes that all of a file's tracks have been put. Retires those that it used to hold.
  void finish_file(const std::string& path, Stamp stamp);

  /// Retires the file's tracks, unless another file holds them too. Returns how many went.
  std::size_t forget_file(const std::string& path);
  /// The same for only these of its tracks.
  std::size_t unlink(const std::string& path, const Keys& keys);

  void retire(Key key);

  /// The new tracks of this writer's doubtful changes: see catalog/recordings.hpp.
  [[nodiscard]] Keys doubted() const { return to_key_set(doubted_); }
  /// The tracks whose ids this writer gave to other music, without their imported vectors.
  [[nodiscard]] Keys displaced() const { return to_key_set(displaced_); }

 private:
  Placement place(const Track& track, const std::string& source, bool id_is_path);
  void check_replaceable(Key key, const Track& old, const Track& track,
                         const std::string& source) const;
  Key row_to_reuse(const Track& track, std::uint64_t content, const std::string& source,
                   bool id_is_path);
  Key row_of_moved_file(std::uint64_t content);
  void hand_down(Key old_track, Key new_track, const Track& track, bool id_is_path);
  void hand_down_from_original(Key new_track, const Track& track);
  std::pair<Chroma, std::span<const float>> stored(const TrackEntry& entry);
  Key insert(const Track& track, bool id_is_path);
  bool refresh(Key key, const Track& track, bool id_is_path);
  std::size_t stage_chroma(const Track& track);
  bool drop_gone_sources(Key key);

  const WriteLock& lock_;
  const sql::Database& db_;
  Judge judge_;
  Key first_new_key_;
  bool has_imports_;
  Keys doubted_;
  Keys displaced_;
  std::unordered_set<std::string> other_files_;
  std::unordered_set<std::string> changing_;  // those not put yet
  std::unordered_set<Key> retired_;           // by this writer
  /// By fingerprint, the tracks whose files may have moved, with those files.
  std::unordered_map<std::uint64_t, std::vector<std::pair<Key, std::string>>> movable_;

  // The batch.
  ChromaShards shards_;
  std::size_t first_new_beat_ = 0;
  Keys staged_;
  std::vector<Beat> chroma_;
  std::vector<float> times_;
};

/// Two different tracks claim one id.
class Conflict : public Error {
 public:
  using Error::Error;
};

}  // namespace coverseek
