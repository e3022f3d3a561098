#include "catalog/recordings.hpp"

#include <numeric>

namespace coverseek {

std::vector<Loan> loans(const Store& store, std::span<const std::span<const Key>> owners) {
  const sql::Database& db = store.db();
  if (db.number("SELECT EXISTS (SELECT * FROM recordings) OR EXISTS (SELECT * FROM changes)") == 0)
    return {};
  Keys recording(db.number("SELECT max(key) + 1 FROM tracks"));  // of each track
  std::iota(recording.begin(), recording.end(), 0);
  for (auto row = db.query("SELECT track, first_track FROM recordings"); row.next();)
    recording.at(row.get<Key>(0)) = row.get<Key>(1);

  // Whose vector each track and each recording has, or 0.
  Keys of_track(recording.size()), of_recording(recording.size());
  const auto give = [&](Key key, Key owner) {
    of_track[key] = of_recording.at(recording[key]) = owner;
  };
  const auto owner_for = [&](Key key) {
    return of_track.at(key) != 0 ? of_track[key] : of_recording.at(recording[key]);
  };
  for (const auto keys : owners) {
    for (const Key key : keys) {
      if (key < recording.size()) give(key, key);
    }
  }
  const Keys imported = of_recording;
  for (auto row = db.query("SELECT old, new FROM changes ORDER BY number"); row.next();) {
    const Key owner = owner_for(row.get<Key>(0)), key = row.get<Key>(1);
    if (owner != 0 && imported.at(recording.at(key)) == 0) give(key, owner);
  }

  std::vector<Loan> found;
  for (Key key = 1; key < recording.size(); ++key) {
    if (const Key owner = owner_for(key); owner != 0 && owner != key) found.push_back({key, owner});
  }
  return found;
}

std::vector<std::vector<std::string>> copied_files(const Store& store) {
  std::vector<std::vector<std::string>> recordings;
  auto row = store.db().query(
      "SELECT first_track, id FROM recordings CROSS JOIN tracks ON key = track "
      "WHERE live AND stem IS NOT NULL ORDER BY first_track, track");
  for (Key number = 0; row.next(); number = row.get<Key>(0)) {
    if (row.get<Key>(0) != number) recordings.emplace_back();
    recordings.back().push_back(row.get<std::string>(1));
  }
  std::erase_if(recordings, [](const auto& paths) { return paths.size() < 2; });
  return recordings;
}

Key first_of_recording(const Store& store, Key key) {
  return store.db().number(
      "SELECT coalesce((SELECT first_track FROM recordings WHERE track = ?1), ?1)", key);
}

Key file_with_chroma(const Store& store, std::uint64_t fingerprint, Key other_than) {
  return store.db().number(
      "SELECT key FROM tracks "
      "WHERE live AND stem IS NOT NULL AND fingerprint = ?1 AND key != ?2 "
      "UNION ALL SELECT key FROM tracks "
      "WHERE NOT live AND stem IS NOT NULL AND fingerprint = ?1 AND key != ?2",
      fingerprint, other_than);
}

void join_recording(const WriteLock& lock, Key key) {
  const sql::Database& db = lock.store().db();
  const Key twin = file_with_chroma(
      lock.store(), db.number("SELECT fingerprint FROM tracks WHERE key = ? AND beats > 0", key),
      key);
  if (twin == 0) return;
  const auto first_of = [&](Key track) {
    db.run("INSERT OR IGNORE INTO recordings VALUES (?1, ?1)", track);
    return first_of_recording(lock.store(), track);
  };
  const auto [first, other] = std::minmax({first_of(key), first_of(twin)});
  if (first != other)
    db.run("UPDATE recordings SET first_track = ? WHERE first_track = ?", first, other);
}

void record_change(const WriteLock& lock, Key old_track, Key new_track, bool doubtful) {
  lock.store().db().run("INSERT INTO changes (old, new, doubtful) VALUES (?, ?, ?)", old_track,
                        new_track, doubtful);
}

Keys settle_changes(const WriteLock& lock) {
  const sql::Database& db = lock.store().db();
  if (db.number("SELECT EXISTS (SELECT * FROM changes WHERE doubtful)") == 0) return {};
  lock.commit([&] {
    db.run(
        "DELETE FROM changes WHERE doubtful AND ("
        "  SELECT EXISTS (SELECT * FROM tracks WHERE live AND stem IS NOT NULL"
        "                 AND fingerprint = was.fingerprint)"
        "      OR fingerprint IN (SELECT before.fingerprint FROM changes AS edit"
        "                         CROSS JOIN tracks AS before ON before.key = edit.old"
        "                         CROSS JOIN tracks AS after ON after.key = edit.new"
        "                         WHERE NOT edit.doubtful AND after.live)"
        "  FROM tracks AS was WHERE key = changes.old)");
  });
  return to_key_set(db.column<Key>("SELECT new FROM changes WHERE doubtful"));
}

}  // namespace coverseek
