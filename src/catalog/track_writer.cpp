#include "catalog/track_writer.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/fail.hpp"
#include "base/paths.hpp"
#include "catalog/names.hpp"
#include "catalog/recordings.hpp"
#include "chroma/front_ends.hpp"
#include "coverseek/limits.hpp"

namespace coverseek {
namespace {

std::string_view stem_of(std::string_view id, bool id_is_path) {
  return id_is_path ? without_extension(file_name(id)) : "";
}

}  // namespace

TrackWriter::TrackWriter(const WriteLock& lock, Judge judge)
    : lock_(lock),
      db_(lock.store().db()),
      judge_(std::move(judge)),
      first_new_key_(db_.number("SELECT max(key) FROM tracks") + 1),
      has_imports_(db_.number("SELECT count(*) FROM data_sets WHERE imported") > 0) {}

Keys TrackWriter::commit(const std::function<void()>& change) {
  staged_.clear();
  chroma_.clear();
  times_.clear();
  lock_.commit([&] {
    first_new_beat_ = series_rows(lock_.store(), chroma_series);
    shards_ = ChromaShards(lock_.store());
    change();
    append_rows(lock_, chroma_series, bytes_of(chroma_), bytes_of(times_));
  });
  return to_key_set(staged_);
}

void TrackWriter::expect_files(std::span<const std::string> paths, IdOfFile id_of,
                               const Runtime& runtime) {
  const Names ids = db_.column<std::string>("SELECT id FROM tracks WHERE live AND beats = 0");
  if (ids.empty()) return;
  const NameSet names(ids, paths);
  std::vector<std::vector<std::string_view>> files(ids.size());
  for (const std::string& path : paths) {
    for (const std::size_t i : names.fitting(path)) files[i].push_back(path);
  }
  Names ambiguous;
  commit([&] {
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (files[i].size() > 1) ambiguous.push_back(ids[i]);
      if (files[i].size() != 1) continue;
      const std::string_view id = id_of(files[i][0]);
      if (id.empty() || key_of(lock_.store(), id) != 0) continue;
      db_.run("UPDATE tracks SET id = ?, stem = nullif(?, '') WHERE live AND id = ?", id,
              stem_of(id, id == files[i][0]), ids[i]);
    }
  });
  if (ambiguous.empty()) return;
  runtime.notice(fmt::format(
      "{} of the imported ids, such as '{}', fit several files, and stay tracks of their own",
      ambiguous.size(), ambiguous[0]));
}

TrackWriter::Placement TrackWriter::put(const Track& track, const std::string& source) {
  changing_.erase(source);
  const Placement placement = place(track, source, track.id == source);
  if (!source.empty()) {
    db_.run("INSERT OR REPLACE INTO sources (path, track) VALUES (?, ?)", source, placement.key);
  }
  return placement;
}

TrackWriter::Placement TrackWriter::copy(const Track& track, const std::vector<Source>& files) {
  const bool id_is_path = std::ranges::find(files, track.id, &Source::path) != files.end();
  const Placement placement = place(track, "", id_is_path);
  for (const Source& file : files) {
    db_.run("INSERT OR IGNORE INTO sources VALUES (?, ?, ?, nullif(?, 0), ?, ?)", file.path,
            placement.key, file.stamp.size, file.stamp.modified, file.stamp.inode,
            file.stamp.inode_changed);
  }
  return placement;
}

/// Only a track that has just been read from `source` may move or replace another.
TrackWriter::Placement TrackWriter::place(const Track& track, const std::string& source,
                                          bool id_is_path) {
  const Key holder = key_of(lock_.store(), track.id);
  if (track.chroma.empty() && holder != 0) return {holder, Outcome::unchanged};
  if (track.chroma.empty())
    return {insert(track, id_is_path || track.id.starts_with('/')), Outcome::added};

  const std::uint64_t content = fingerprint(track.chroma);
  if (holder != 0) {
    const TrackEntry old = track_entries(lock_.store(), {&holder, 1})[0];
    if (old.beats == 0) {  // it has had only imported vectors, and keeps its key
      refresh(staged_.emplace_back(holder), track, id_is_path);
      if (id_is_path) join_recording(lock_, holder);
      return {holder, Outcome::added};
    }
    if (old.fingerprint == content) {
      if (refresh(holder, track, id_is_path)) return {holder, Outcome::updated};
      return {holder,
              !source.empty() && drop_gone_sources(holder) ? Outcome::moved : Outcome::unchanged};
    }
    check_replaceable(holder, old.track, track, source);
    retire(holder);
  }

  Outcome outcome = holder != 0 ? Outcome::updated : Outcome::added;
  // A track with an id of its own is known by that id, so new chroma never gives it another's row.
  Key key = holder == 0 || id_is_path ? row_to_reuse(track, content, source, id_is_path) : 0;
  if (key != 0) {
    if (retired_.erase(key) > 0 || db_.number("SELECT live FROM tracks WHERE key = ?", key) != 0)
      outcome = Outcome::moved;
    db_.run("DELETE FROM sources WHERE track = ?", key);
    refresh(key, track, id_is_path);
  } else {
    key = staged_.emplace_back(insert(track, id_is_path));
  }
  if (id_is_path) join_recording(lock_, key);
  if (has_imports_ && holder != 0) hand_down(holder, key, track, id_is_path);
  if (has_imports_ && holder == 0 && id_is_path && key >= first_new_key_)
    hand_down_from_original(key, track);
  return {key, outcome};
}

/// Decides whether a track gets the imported vectors of the one that it replaced.
void TrackWriter::hand_down(Key old_track, Key new_track, const Track& track, bool id_is_path) {
  const TrackEntry old = track_entries(lock_.store(), {&old_track, 1})[0];
  const Verdict verdict = id_is_path ? judge_(stored(old).first, track.chroma) : Verdict::copy;
  if (verdict == Verdict::copy) return record_change(lock_, old_track, new_track, false);

  // Chroma from another front end may be known simply because the file gave it once before.
  const bool is_known_music = old.track.front_end == track.front_end &&
                              first_of_recording(lock_.store(), new_track) < first_new_key_;
  const bool is_other_music = verdict == Verdict::none && other_files_.contains(track.id);
  if (is_known_music || is_other_music) return displaced_.push_back(old_track);
  record_change(lock_, old_track, new_track, true);
  doubted_.push_back(new_track);
}

/// A new file may have been converted from one that is gone, such as a.opus from a.flac.
void TrackWriter::hand_down_from_original(Key new_track, const Track& track) {
  const std::string name(without_extension(track.id));
  const Keys keys = db_.column<Key>(  // '/' is the byte after '.'
      "SELECT key FROM tracks WHERE live AND id > ? AND id < ? AND beats > 0", name + '.',
      name + '/');
  for (auto key = keys.begin(); const TrackEntry& old : track_entries(lock_.store(), keys)) {
    if (without_extension(old.track.id) == name && is_gone(old.track.id) &&
        judge_(stored(old).first, track.chroma) == Verdict::copy)
      record_change(lock_, *key, new_track, false);
    ++key;
  }
}

std::pair<Chroma, std::span<const float>> TrackWriter::stored(const TrackEntry& entry) {
  if (entry.first_beat < first_new_beat_) return shards_.at(entry.first_beat, entry.beats);
  const std::size_t first = entry.first_beat - first_new_beat_;
  return {Chroma(chroma_).subspan(first, entry.beats),
          std::span(times_).subspan(first, entry.beats)};
}

void TrackWriter::check_replaceable(Key key, const Track& old, const Track& track,
                                    const std::string& source) const {
  const auto paths = db_.column<std::string>("SELECT path FROM sources WHERE track = ?", key);
  const bool same_file = std::ranges::find(paths, source) != paths.end();
  const bool file_replaced = !paths.empty() && std::ranges::all_of(paths, has_left);
  const bool other_feature =
      old.front_end != track.front_end && feature_of(old.front_end) && feature_of(track.front_end);
  if (!source.empty() && (same_file || file_replaced || other_feature)) return;
  fail<Conflict>("the catalog has other chroma under the id {}{}{}; remove that track first",
                 track.id, paths.empty() ? "" : ", from ", paths.empty() ? "" : paths[0]);
}

/// A row that has this chroma and that no other file needs, or 0.
Key TrackWriter::row_to_reuse(const Track& track, std::uint64_t content, const std::string& source,
                              bool id_is_path) {
  Key key = db_.number("SELECT max(key) FROM tracks WHERE NOT live AND fingerprint = ? AND id = ?",
                       content, track.id);
  if (key != 0 || source.empty()) return key;
  key = row_of_moved_file(content);
  if (key != 0 || !id_is_path) return key;
  return db_.number(
      "SELECT key FROM sources JOIN tracks ON key = track WHERE path = ?1 AND fingerprint = ?2 "
      "UNION ALL "
      "SELECT max(key) FROM tracks WHERE NOT live AND fingerprint = ?2",
      source, content);
}

/// A live track with this chroma whose file is gone or has been replaced, or 0.
Key TrackWriter::row_of_moved_file(std::uint64_t content) {
  auto known = movable_.find(content);
  if (known == movable_.end()) {  // each file is looked at once, however many copies there are
    auto row = db_.query(
        "SELECT key, id FROM tracks WHERE live AND stem IS NOT NULL AND fingerprint = ? ORDER BY "
        "key DESC",
        content);
    while (row.next()) {
      known = movable_.try_emplace(content).first;
      const auto path = row.get<std::string>(1);
      if (changing_.contains(path) || has_left(path))
        known->second.emplace_back(row.get<Key>(0), path);
    }
  }
  while (known != movable_.end() && !known->second.empty()) {
    const auto [key, path] = known->second.back();
    known->second.pop_back();
    if (key_of(lock_.store(), path) == key && (changing_.contains(path) || has_left(path)))
      return key;
  }
  return 0;
}

/// Makes a row, which has the track's chroma or none, live and up to date. Returns whether that
/// took new chroma or times.
bool TrackWriter::refresh(Key key, const Track& track, bool id_is_path) {
  const TrackEntry old = track_entries(lock_.store(), {&key, 1})[0];
  const auto has_new_times = [&] {
    if (std::ranges::all_of(track.times, [](float time) { return std::isnan(time); })) return false;
    return text_in(bytes_of(stored(old).second)) != text_in(bytes_of(track.times));
  };
  const bool is_new = old.beats == 0 || has_new_times();
  // A track that is put again from memory may have come from a file before, and keeps its short
  // names.
  db_.run(
      "UPDATE tracks SET live = 1, stem = coalesce(nullif(?2, ''), iif(id = ?1, stem, NULL)), id = "
      "?1, "
      "title = ?, artist = ?, album = ?, composer = ?, isrc = ?, front_end = ?, fingerprint = ?, "
      "first_beat = ?, beats = ? WHERE key = ?",
      track.id, stem_of(track.id, id_is_path), track.title, track.artist, track.album,
      track.composer, track.isrc, track.front_end, fingerprint(track.chroma),
      is_new ? stage_chroma(track) : old.first_beat, track.chroma.size(), key);
  return is_new;
}

/// Returns whether there were any.
bool TrackWriter::drop_gone_sources(Key key) {
  auto paths = db_.column<std::string>("SELECT path FROM sources WHERE track = ?", key);
  std::erase_if(paths, std::not_fn(has_left));
  for (const std::string& path : paths) {
    db_.run("DELETE FROM sources WHERE path = ? AND track = ?", path, key);
  }
  return !paths.empty();
}

Key TrackWriter::insert(const Track& track, bool id_is_path) {
  db_.run(
      "INSERT INTO tracks (id, stem, title, artist, album, composer, isrc, front_end, fingerprint, "
      "first_beat, beats) VALUES (?, nullif(?, ''), ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      track.id, stem_of(track.id, id_is_path), track.title, track.artist, track.album,
      track.composer, track.isrc, track.front_end, fingerprint(track.chroma), stage_chroma(track),
      track.chroma.size());
  const auto key = static_cast<std::size_t>(db_.last_row());
  if (key > limits::tracks) fail("a catalog takes at most {} tracks", limits::tracks);
  return static_cast<Key>(key);
}

/// Returns the row at which it will start.
std::size_t TrackWriter::stage_chroma(const Track& track) {
  const std::size_t first_beat = first_new_beat_ + chroma_.size();
  chroma_.insert(chroma_.end(), track.chroma.begin(), track.chroma.end());
  times_.insert(times_.end(), track.times.begin(), track.times.end());
  times_.resize(chroma_.size(), NAN);
  return first_beat;
}

void TrackWriter::finish_file(const std::string& path, Stamp stamp) {
  unlink(path,
         db_.column<Key>("SELECT track FROM sources WHERE path = ? AND size IS NOT NULL", path));
  db_.run("UPDATE sources SET size = ?, modified = ?, inode = ?, inode_changed = ? WHERE path = ?",
          stamp.size, stamp.modified, stamp.inode, stamp.inode_changed, path);
}

std::size_t TrackWriter::forget_file(const std::string& path) {
  return unlink(path, db_.column<Key>("SELECT track FROM sources WHERE path = ?", path));
}

std::size_t TrackWriter::unlink(const std::string& path, const Keys& keys) {
  std::size_t retired = 0;
  for (const Key key : keys) {
    db_.run("DELETE FROM sources WHERE path = ? AND track = ?", path, key);
    if (db_.number("SELECT count(*) FROM sources WHERE track = ?", key) > 0) continue;
    retire(key);
    ++retired;
    // A track with an id of its own may have become one that is known by its path.
    join_recording(lock_, key);
  }
  return retired;
}

void TrackWriter::retire(Key key) {
  db_.run("UPDATE tracks SET live = 0 WHERE key = ?", key);
  retired_.insert(key);
  // A file of many tracks is no longer wholly in the catalog, so the next `add` must read it.
  db_.run(
      "UPDATE sources SET modified = NULL WHERE (path, track) IN (SELECT path, (SELECT max(track) "
      "FROM sources WHERE path = own.path AND track != ?1) FROM sources AS own WHERE track = ?1)",
      key);
  db_.run("DELETE FROM sources WHERE track = ?", key);
}

}  // namespace coverseek
