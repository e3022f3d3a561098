#include "coverseek/catalog.hpp"

#include "backend/context.hpp"
#include "base/fail.hpp"
#include "catalog/names.hpp"
#include "catalog/track_data.hpp"

namespace coverseek {
namespace {

void check_database(const Store& store) {
  const Snapshot snapshot(store);
  const auto require = [&](bool holds, std::string_view problem) {
    if (!holds) fail_as_damaged(store.folder(), problem);
  };
  const std::string verdict = store.db().column<std::string>("PRAGMA integrity_check(1)").at(0);
  require(verdict == "ok", verdict);
  require(store.db().number("SELECT count(*) - coalesce(max(key), 0) FROM tracks") == 0,
          "rows of its tracks are missing");
  require(store.db().number("SELECT (SELECT count(*) FROM tracks WHERE live) - "
                            "(SELECT coalesce(sum(tracks), 0) FROM front_ends)") == 0,
          "its count of tracks is wrong");
}

void check_series(const Store& store, const Series& series, const Runtime& runtime) {
  std::vector<Shard> shards;
  for (const Snapshot snapshot(store); const Shard::Entry& entry : list_shards(store, series)) {
    shards.emplace_back(store, series, entry);
  }
  const Progress progress(runtime, "checking shards", shards.size());
  for (std::size_t done = 0, rows = 0; done < shards.size(); progress.reach(++done)) {
    const Shard shard = std::move(shards[done]);
    if (shard.entry().first_row != rows)
      fail_as_damaged(store.folder(), "a shard is not listed", series.remedy);
    shard.verify();
    rows += shard.entry().rows;
  }
}

void check_tracks(const Store& store, const Runtime& runtime) {
  for_each_batch(live_keys(store, 1), 4096, runtime, "checking tracks", [&](auto keys) {
    const ChromaBatch batch(store, keys);
    for (auto chroma = batch.chroma.begin(); const TrackEntry& entry : track_entries(store, keys)) {
      if (fingerprint(*chroma++) != entry.fingerprint)
        fail_as_damaged(store.folder(),
                        fmt::format("the chroma of {} has changed", entry.track.id));
    }
  });
}

std::uintmax_t folder_bytes(const std::filesystem::path& folder) {
  std::uintmax_t bytes = 0;
  std::error_code error;  // a writer may delete a file meanwhile
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder, error)) {
    const std::uintmax_t size = entry.file_size(error);
    if (!error) bytes += size;
  }
  return bytes;
}

}  // namespace

Catalog Catalog::open(const std::filesystem::path& folder) {
  return Catalog(std::make_shared<Store>(folder, false));
}

Catalog Catalog::open_or_create(const std::filesystem::path& folder) {
  return Catalog(std::make_shared<Store>(folder, true));
}

Catalog Catalog::fill(const std::filesystem::path& folder,
                      const std::function<void(const Catalog&)>& job) {
  std::error_code ignored;
  const bool had_folder = exists(folder, ignored),
             had_catalog = exists(folder / database_name, ignored);
  Catalog catalog = open_or_create(folder);
  try {
    job(catalog);
  } catch (...) {
    const auto lock = had_catalog ? std::nullopt : WriteLock::attempt(catalog.store());
    if (lock && catalog.store().db().number("SELECT max(key) FROM tracks") == 0) {
      for (const char* name : {shard_folder_name, database_name, lock_name})
        remove(folder / name, ignored);
      if (!had_folder) remove(folder, ignored);
    }
    throw;
  }
  return catalog;
}

std::size_t Catalog::size() const {
  return store_->db().number("SELECT sum(tracks) FROM front_ends");
}

CatalogInfo Catalog::info() const {
  const Snapshot snapshot(*store_);
  CatalogInfo info{.format = catalog_format, .tracks = size()};
  info.beats = store_->db().number("SELECT sum(beats) FROM tracks WHERE live");
  info.bytes = folder_bytes(store_->folder());
  info.front_ends = front_end_counts(*store_);
  info.front_ends.erase("");
  const Keys keys = live_keys(*store_);
  for (const DataSet& set : data_sets(*store_)) {
    if (set.ragged && !set.imported) continue;  // signatures and harmonies
    info.vectors.push_back({set.name, set.imported ? set.name : set.id, set.imported, set.columns,
                            keys.size() - TrackData(*store_, set).missing(keys).size()});
  }
  return info;
}

Names Catalog::ids() const {
  return store_->db().column<std::string>("SELECT id FROM tracks WHERE live ORDER BY id");
}

Track Catalog::track(const std::string& name) const {
  return load_tracks(*store_, require_tracks(*store_, {&name, 1}))[0];
}

Cliques Catalog::folder_cliques() const {
  std::map<std::string, Names> folders;
  const auto folder_of = [](const std::string& path) { return path.substr(0, path.rfind('/')); };
  auto row =
      store_->db().query("SELECT path, id FROM sources JOIN tracks ON key = track ORDER BY track");
  for (std::string last_path, last_id; row.next();) {
    const auto path = row.get<std::string>(0);
    const auto id = row.get<std::string>(1);
    if (id != last_id) {
      folders[folder_of(path)].push_back(id);
    } else if (folder_of(path) != folder_of(last_path)) {
      fail(
          "track {} is in two folders, and so in two works: {} and {}; delete one, then `add "
          "--prune`",
          id, last_path, path);
    }
    last_path = path;
    last_id = id;
  }
  if (folders.empty()) fail("{}: none of its tracks came from a file", store_->folder().string());
  if (folders.size() == 1) {
    fail(
        "{}: all its files are in {}, so all would be covers of one work; give each work a folder, "
        "or use a list of covers",
        store_->folder().string(), folders.begin()->first);
  }
  Cliques cliques;
  for (auto& [folder, names] : folders) cliques.push_back(std::move(names));
  return cliques;
}

void Catalog::check(const Runtime& runtime) const {
  check_database(*store_);
  check_series(*store_, chroma_series, runtime);
  for (const DataSet& set : data_sets(*store_)) {
    if (const auto series = series_of(*store_, set)) check_series(*store_, *series, runtime);
  }
  check_tracks(*store_, runtime);
}

}  // namespace coverseek
