#pragma once

// What a catalog's database holds. docs/storage.md describes the format.

#include <array>
#include <cstdint>

namespace coverseek {

inline constexpr int application_id = 0x43565253;  // "CVRS"

/// Numbers a catalog's tracks from 1, without gaps. A key always means the same chroma. A track
/// whose chroma changes gets a new key, and its old row is *retired*, as that of a removed track
/// is. If that chroma turns up again, the row comes back to life with all its data.
using Key = std::uint32_t;

/// Script i takes a catalog from format i to format i + 1, and a new catalog goes through them all.
/// A script that has been released never changes.
inline constexpr std::array migrations = {R"(
CREATE TABLE tracks (
  key         INTEGER PRIMARY KEY,
  live        INTEGER NOT NULL DEFAULT 1,
  id          TEXT NOT NULL,
  stem        TEXT,              -- the file name without its extension, if the id is a path
  title       TEXT NOT NULL,
  artist      TEXT NOT NULL,
  front_end   TEXT NOT NULL,
  fingerprint INTEGER NOT NULL,  -- XXH3 of the chroma
  first_beat  INTEGER NOT NULL,  -- a row of series 0
  beats       INTEGER NOT NULL   -- 0 if the track has only imported vectors
);
CREATE UNIQUE INDEX tracks_by_id ON tracks (id) WHERE live;
CREATE INDEX tracks_by_stem ON tracks (stem) WHERE live AND stem IS NOT NULL;
CREATE INDEX tracks_by_fingerprint ON tracks (fingerprint) WHERE live AND stem IS NOT NULL;
CREATE INDEX tracks_by_length ON tracks (beats) WHERE live;
CREATE INDEX retired_tracks ON tracks (key) WHERE NOT live;

-- Live tracks by front end, so that no search has to count them.
CREATE TABLE front_ends (name TEXT PRIMARY KEY, tracks INTEGER NOT NULL) WITHOUT ROWID;
CREATE TRIGGER track_added AFTER INSERT ON tracks BEGIN
  INSERT INTO front_ends VALUES (new.front_end, 1) ON CONFLICT DO UPDATE SET tracks = tracks + 1;
END;
CREATE TRIGGER track_changed AFTER UPDATE OF live, front_end ON tracks BEGIN
  UPDATE front_ends SET tracks = tracks - old.live WHERE name = old.front_end;
  INSERT INTO front_ends VALUES (new.front_end, new.live)
    ON CONFLICT DO UPDATE SET tracks = tracks + new.live;
END;

CREATE TABLE sources (
  path     TEXT NOT NULL,
  track    INTEGER NOT NULL,
  size     INTEGER,              -- NULL until the file has been read to its end
  modified INTEGER,              -- nanoseconds
  PRIMARY KEY (path, track)
) WITHOUT ROWID;
CREATE INDEX sources_by_track ON sources (track);

CREATE TABLE vector_sets (
  series     INTEGER PRIMARY KEY AUTOINCREMENT,
  model      TEXT NOT NULL UNIQUE,  -- the hash of a model's content, or an imported set's name
  name       TEXT NOT NULL,
  imported   INTEGER NOT NULL,
  dimensions INTEGER NOT NULL
);

CREATE TABLE shards (
  number    INTEGER PRIMARY KEY AUTOINCREMENT,
  series    INTEGER NOT NULL,
  first_row INTEGER NOT NULL,
  rows      INTEGER NOT NULL,
  checksum  INTEGER NOT NULL     -- XXH3 of the two arrays' data
);
CREATE INDEX shards_by_row ON shards (series, first_row);
)",
                                          R"(
-- A set holds any kind of rows for each track, and not only one vector.
ALTER TABLE vector_sets RENAME TO data_sets;
ALTER TABLE data_sets RENAME COLUMN model TO id;
ALTER TABLE data_sets RENAME COLUMN dimensions TO columns;
ALTER TABLE data_sets ADD COLUMN type TEXT NOT NULL DEFAULT '<f4';
ALTER TABLE data_sets ADD COLUMN ragged INTEGER NOT NULL DEFAULT 0;
ALTER TABLE shards ADD COLUMN side_rows INTEGER;  -- NULL if that is `rows`

-- No name that a user gives can be mistaken for a model's hash.
UPDATE data_sets SET id = 'imported,' || id WHERE imported;

ALTER TABLE tracks ADD COLUMN album TEXT NOT NULL DEFAULT '';
ALTER TABLE tracks ADD COLUMN composer TEXT NOT NULL DEFAULT '';
ALTER TABLE tracks ADD COLUMN isrc TEXT NOT NULL DEFAULT '';
ALTER TABLE sources ADD COLUMN inode INTEGER;
ALTER TABLE sources ADD COLUMN inode_changed INTEGER;
CREATE INDEX retired_by_fingerprint ON tracks (fingerprint, id) WHERE NOT live;

-- What imported vectors follow: see catalog/recordings.hpp.
CREATE TABLE recordings (track INTEGER PRIMARY KEY, first_track INTEGER NOT NULL);
CREATE INDEX recordings_by_first_track ON recordings (first_track);
INSERT INTO recordings SELECT key, first_track FROM (
  SELECT key, min(key) OVER copies AS first_track, count(*) OVER copies AS tracks FROM tracks
  WHERE stem IS NOT NULL AND beats > 0 WINDOW copies AS (PARTITION BY fingerprint)
) WHERE tracks > 1;
CREATE TABLE changes (
  number   INTEGER PRIMARY KEY,
  old      INTEGER NOT NULL,
  new      INTEGER NOT NULL,
  doubtful INTEGER NOT NULL
);
)"};

inline constexpr int catalog_format = migrations.size();

}  // namespace coverseek
