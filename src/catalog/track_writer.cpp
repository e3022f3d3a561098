#include "catalog/track_writer.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/fail.hpp"
#include "base/paths.hpp"
#include "catalog/names.hpp"
#include "catalog/track_data.hpp"
#include "chroma/front_ends.hpp"
#include "coverseek/limits.hpp"

namespace coverseek {
namespace {

std::string_view stem_of(std::string_view id, bool id_is_path) {
  return id_is_path ? without_extension(file_name(id)) : "";
}

}  // namespace

Keys TrackWriter::commit(const std::function<void()>& change) {
  staged_.clear();
  chroma_.clear();
  times_.clear();
  replaced_.clear();
  lock_.commit([&] {
    first_new_beat_ = series_rows(lock_.store(), chroma_series);
    change();
    append_rows(lock_, chroma_series, bytes_of(chroma_), bytes_of(times_));
    pass_on_imported_vectors();
  });
  return to_key_set(staged_);
}

/// They were not made from the chroma, and cannot be computed again.
void TrackWriter::pass_on_imported_vectors() {
  if (replaced_.empty()) return;
  Keys keys, old_keys;
  for (const auto& [key, old] : replaced_) {
    keys.push_back(key);
    old_keys.push_back(old);
  }
  for (const DataSet& set : data_sets(lock_.store())) {
    if (!set.imported) continue;
    append_data(lock_, set,
                TrackRows::gather(set, keys, TrackData(lock_.store(), set).rows_of(old_keys)));
  }
}

void TrackWriter::expect_files(std::span<const std::string> paths, IdOfFile id_of,
                               const Runtime& runtime) {
  const Names ids = db_.column<std::string>("SELECT id FROM tracks WHERE live AND beats = 0");
  if (ids.empty()) return;
  const NameSet names(ids);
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
    db_.run("INSERT OR IGNORE INTO sources VALUES (?, ?, ?, nullif(?, 0))", file.path,
            placement.key, file.stamp.size, file.stamp.modified);
  }
  return placement;
}

/// Only a track that has just been read from `source` may move or replace another.
TrackWriter::Placement TrackWriter::place(const Track& track, const std::string& source,
                                          bool id_is_path) {
  const std::uint64_t content = fingerprint(track.chroma);
  const auto describe = [&](Key key) {
    db_.run("UPDATE tracks SET title = ?, artist = ? WHERE key = ?", track.title, track.artist,
            key);
  };

  const Key key = key_of(lock_.store(), track.id);
  if (key == 0) {
    const Key moved = id_is_path && !source.empty() ? moved_track(content) : 0;
    if (moved == 0) return {insert(track, id_is_path), Outcome::added};
    db_.run("UPDATE tracks SET id = ?, stem = ? WHERE key = ?", track.id, stem_of(track.id, true),
            moved);
    db_.run("DELETE FROM sources WHERE track = ?", moved);
    describe(moved);
    return {moved, Outcome::moved};
  }
  if (track.chroma.empty()) return {key, Outcome::unchanged};

  const TrackEntry old = track_entries(lock_.store(), {&key, 1})[0];
  if (old.beats == 0) {  // it keeps its key, and so its imported vectors
    db_.run(
        "UPDATE tracks SET stem = nullif(?, ''), front_end = ?, fingerprint = ?, first_beat = ?, "
        "beats = ? WHERE key = ?",
        stem_of(track.id, id_is_path), track.front_end, content, stage_chroma(track),
        track.chroma.size(), key);
    describe(staged_.emplace_back(key));
    return {key, Outcome::added};
  }
  if (old.fingerprint == content) {
    describe(key);
    return {key, !source.empty() && drop_gone_sources(key) ? Outcome::moved : Outcome::unchanged};
  }

  const auto paths = db_.column<std::string>("SELECT path FROM sources WHERE track = ?", key);
  const bool same_file = std::ranges::find(paths, source) != paths.end();
  const bool file_replaced =
      !source.empty() && !paths.empty() && std::ranges::all_of(paths, is_gone);
  const bool other_feature = !source.empty() && old.track.front_end != track.front_end &&
                             feature_of(old.track.front_end) && feature_of(track.front_end);
  if (!same_file && !file_replaced && !other_feature) {
    fail<Conflict>("the catalog has other chroma under the id {}{}{}; remove that track first",
                   track.id, paths.empty() ? "" : ", from ", paths.empty() ? "" : paths[0]);
  }
  retire(key);
  const Key successor = insert(track, id_is_path);
  const auto earlier = replaced_.extract(key);
  replaced_[successor] = earlier ? earlier.mapped() : key;
  return {successor, Outcome::updated};
}

/// Returns whether there were any.
bool TrackWriter::drop_gone_sources(Key key) {
  auto paths = db_.column<std::string>("SELECT path FROM sources WHERE track = ?", key);
  std::erase_if(paths, std::not_fn(is_gone));
  for (const std::string& path : paths) {
    db_.run("DELETE FROM sources WHERE path = ? AND track = ?", path, key);
  }
  return !paths.empty();
}

Key TrackWriter::insert(const Track& track, bool id_is_path) {
  // Ids that were exported with vectors keep their short names.
  id_is_path = id_is_path || (track.chroma.empty() && track.id.starts_with('/'));
  db_.run(
      "INSERT INTO tracks (id, stem, title, artist, front_end, fingerprint, first_beat, beats) "
      "VALUES (?, nullif(?, ''), ?, ?, ?, ?, ?, ?)",
      track.id, stem_of(track.id, id_is_path), track.title, track.artist, track.front_end,
      fingerprint(track.chroma), stage_chroma(track), track.chroma.size());
  const auto key = static_cast<std::size_t>(db_.last_row());
  if (key > limits::tracks) fail("a catalog takes at most {} tracks", limits::tracks);
  if (!track.chroma.empty()) staged_.push_back(key);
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

Key TrackWriter::moved_track(std::uint64_t content) {
  auto known = orphans_.find(content);
  if (known == orphans_.end()) {  // looked for once, however many copies there are
    auto row = db_.query(
        "SELECT key, id FROM tracks WHERE live AND stem IS NOT NULL AND fingerprint = ? "
        "ORDER BY key DESC",
        content);
    while (row.next()) {
      known = orphans_.try_emplace(content).first;
      if (is_gone(row.get<std::string>(1))) known->second.push_back(row.get<Key>(0));
    }
  }
  if (known == orphans_.end() || known->second.empty()) return 0;
  const Key key = known->second.back();
  known->second.pop_back();
  return key;
}

void TrackWriter::finish_file(const std::string& path, Stamp stamp) {
  unlink(path,
         db_.column<Key>("SELECT track FROM sources WHERE path = ? AND size IS NOT NULL", path));
  db_.run("UPDATE sources SET size = ?, modified = ? WHERE path = ?", stamp.size, stamp.modified,
          path);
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
  }
  return retired;
}

void TrackWriter::retire(Key key) {
  db_.run("UPDATE tracks SET live = 0 WHERE key = ?", key);
  // A file of many tracks is no longer wholly in the catalog, so the next `add` must read it.
  db_.run(
      "UPDATE sources SET modified = NULL WHERE (path, track) IN (SELECT path, (SELECT max(track) "
      "FROM sources WHERE path = own.path AND track != ?1) FROM sources AS own WHERE track = ?1)",
      key);
  db_.run("DELETE FROM sources WHERE track = ?", key);
}

}  // namespace coverseek
