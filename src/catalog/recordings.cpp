#include "catalog/recordings.hpp"

namespace coverseek {

Keys recording_numbers(const Store& store) {
  Keys numbers;
  for (auto row = store.db().query("SELECT track, first_track FROM recordings ORDER BY track");
       row.next();) {
    numbers.resize(row.get<Key>(0));
    numbers.push_back(row.get<Key>(1));
  }
  return numbers;
}

std::vector<std::vector<RecordingTrack>> shared_recordings(const Store& store) {
  std::vector<std::vector<RecordingTrack>> recordings;
  auto row = store.db().query(
      "SELECT first_track, key, live, fingerprint, iif(stem IS NULL, '', id) "
      "FROM recordings CROSS JOIN tracks ON key = track ORDER BY first_track, track");
  for (Key number = 0; row.next(); number = row.get<Key>(0)) {
    if (row.get<Key>(0) != number) recordings.emplace_back();
    recordings.back().push_back(
        {row.get<Key>(1), row.get<bool>(2), row.get<std::uint64_t>(3), row.get<std::string>(4)});
  }
  std::erase_if(recordings, [](const auto& tracks) {
    return std::ranges::count_if(tracks, &RecordingTrack::live) < 2;
  });
  return recordings;
}

void join_recordings(const WriteLock& lock, Key a, Key b) {
  const sql::Database& db = lock.store().db();
  const auto number_of = [&](Key key) {
    db.run("INSERT OR IGNORE INTO recordings VALUES (?1, ?1)", key);
    return db.number("SELECT first_track FROM recordings WHERE track = ?", key);
  };
  db.run(
      "UPDATE recordings SET first_track = min(?1, ?2) WHERE first_track = max(?1, ?2) AND ?1 != "
      "?2",
      number_of(a), number_of(b));
}

void split_recording(const WriteLock& lock, const Keys& keys) {
  for (const Key key : keys)
    lock.store().db().run("UPDATE recordings SET first_track = ? WHERE track = ?", keys[0], key);
}

}  // namespace coverseek
