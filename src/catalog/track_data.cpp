#include "catalog/track_data.hpp"

#include "base/fail.hpp"

namespace coverseek {
namespace {

/// Ascending keys can be picked in place, which spares a search of a million many new pages.
template <class T>
std::vector<T> picked_in_place(std::vector<T> table, std::span<const Key> keys) {
  if (std::ranges::adjacent_find(keys, std::greater_equal()) != keys.end())
    return picked(table, keys);
  std::ranges::transform(keys, table.begin(), [&](Key key) { return table[key]; });
  table.resize(keys.size());
  return table;
}

bool is_ragged(const Series& series) { return series.side.columns == 2; }

}  // namespace

std::vector<DataSet> data_sets(const Store& store) {
  std::vector<DataSet> sets;
  auto row = store.db().query(
      "SELECT id, name, columns, imported, type, ragged FROM data_sets ORDER BY series");
  while (row.next()) {
    sets.push_back({row.get<std::string>(0), row.get<std::string>(1), row.get<std::size_t>(2),
                    row.get<bool>(3), row.get<std::string>(4), row.get<bool>(5)});
  }
  return sets;
}

std::optional<Series> series_of(const Store& store, const DataSet& set) {
  auto row = store.db().query("SELECT series, columns, ragged FROM data_sets WHERE id = ?", set.id);
  if (!row.next()) return {};
  if (row.get<std::size_t>(1) != set.columns) {
    fail("{}: its vectors named '{}' have {} dimensions, not {}", store.folder().string(), set.name,
         row.get<std::size_t>(1), set.columns);
  }
  const bool ragged = row.get<bool>(2);
  return Series{
      row.get<std::int64_t>(0),
      {ragged ? "rows" : "vectors", set.type, set.columns},
      {"keys", "<u4", ragged ? 2U : 1U},
      fmt::format("`coverseek remove CATALOG --model '{}'` drops these vectors, {}", set.name,
                  set.imported ? "to be imported again" : "which are then computed again")};
}

TrackRows TrackRows::gather(const DataSet& set, std::span<const Key> keys,
                            std::span<const Bytes> rows) {
  std::vector<std::byte> values;
  std::vector<std::uint32_t> index;
  std::size_t total = 1;  // not 0, so that a track with no rows is not null
  for (const Bytes own : rows.first(keys.size())) total += own.size();
  values.reserve(total);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (rows[i].data() == nullptr) continue;
    values.insert(values.end(), rows[i].begin(), rows[i].end());
    index.push_back(keys[i]);
    if (set.ragged) index.push_back(rows[i].size() / set.row_bytes());
  }
  return of(std::move(values), std::move(index));
}

void TrackData::map(const Store& store) {
  parts_.erase(parts_.begin(),
               parts_.begin() + static_cast<std::ptrdiff_t>(std::exchange(mapped_, 0)));
  const Snapshot snapshot(store);
  const std::optional<Series> series = series_of(store, set_);
  if (!series) return;
  set_.ragged = is_ragged(*series);
  for (const Shard::Entry& entry : list_shards(store, *series)) {
    const auto shard = std::make_shared<Shard>(store, *series, entry);
    const auto index = values_in<std::uint32_t>(shard->side());
    std::size_t rows = set_.ragged ? 0 : index.size();
    for (std::size_t i = 1; set_.ragged && i < index.size(); i += 2) rows += index[i];
    if (rows != entry.rows)
      fail_as_damaged(store.folder(), "a shard miscounts its rows", series->remedy);
    parts_.insert(parts_.begin() + static_cast<std::ptrdiff_t>(mapped_++),
                  {shard->main(), index, shard});
  }
  if (!set_.imported) return;
  std::vector<std::span<const Key>> owners;
  Keys without_counts;
  for (const TrackRows& part : parts_) {
    if (!set_.ragged) owners.push_back(part.index);
    for (std::size_t i = 0; set_.ragged && i < part.index.size(); i += 2)
      without_counts.push_back(part.index[i]);
  }
  owners.emplace_back(without_counts);
  loans_ = loans(store, owners);
}

/// A table that reaches the largest of `keys`, with `convert(rows)` at the key of each track in the
/// set.
template <class Convert>
auto TrackData::by_key(std::span<const Key> keys, Convert convert) const {
  Key last = keys.empty() ? 0 : std::ranges::max(keys);
  for (const Loan& loan : loans_) last = std::max(last, loan.owner);
  std::vector<decltype(convert(Bytes()))> table(last + 1);
  const std::size_t row_bytes = set_.row_bytes();
  for (const auto& [values, index, owner] : parts_) {
    for (std::size_t i = 0, offset = 0; i < index.size();) {
      const Key key = index[i++];
      const std::size_t bytes = row_bytes * (set_.ragged ? index[i++] : 1);
      if (key <= last) table[key] = convert(values.subspan(offset, bytes));
      offset += bytes;
    }
  }
  for (const auto [borrower, owner] : loans_) {
    if (borrower <= last) table[borrower] = table[owner];
  }
  return table;
}

Keys TrackData::missing(std::span<const Key> keys) const {
  const auto present = by_key(keys, [](Bytes) { return char{1}; });
  Keys absent;
  std::ranges::copy_if(keys, std::back_inserter(absent), [&](Key key) { return !present[key]; });
  return absent;
}

std::vector<Bytes> TrackData::rows_of(std::span<const Key> keys) const {
  return picked_in_place(by_key(keys, [](Bytes rows) { return rows; }), keys);
}

std::vector<const float*> TrackData::vectors_of(std::span<const Key> keys) const {
  return picked_in_place(by_key(keys, [](Bytes rows) { return values_in<float>(rows).data(); }),
                         keys);
}

void append_data(const WriteLock& lock, const DataSet& set, const TrackRows& rows) {
  if (rows.index.empty()) return;
  lock.store().db().run(
      "INSERT OR IGNORE INTO data_sets (id, name, columns, imported, type, ragged) VALUES (?, ?, "
      "?, ?, ?, ?)",
      set.id, set.name, set.columns, set.imported, set.type, set.ragged);
  if (const auto series = series_of(lock.store(), set))
    append_rows(lock, *series, rows.values, bytes_of(rows.index));
}

DataSet make_ragged(const WriteLock& lock, DataSet set) {
  set.ragged = true;
  const std::optional<Series> series = series_of(lock.store(), set);
  if (!series || is_ragged(*series)) return set;
  lock.commit([&] {
    // The old files stay until the change is committed.
    const std::vector<Shard::Entry> entries = list_shards(lock.store(), *series);
    drop_data(lock, set);
    for (const Shard::Entry& entry : entries) {
      const Shard shard(lock.store(), *series, entry);
      shard.verify();  // or the new checksum would vouch for old damage
      std::vector<std::uint32_t> index;
      for (const Key key : values_in<Key>(shard.side())) index.insert(index.end(), {key, 1});
      append_data(lock, set, {shard.main(), index});
    }
  });
  return set;
}

void make_room_to_drop(const WriteLock& lock, const DataSet& set) {
  constexpr std::uintmax_t journal_bytes = 64 << 10;  // ample for the few rows that go
  const Store& store = lock.store();
  const std::optional<Series> series = series_of(store, set);
  std::error_code error;
  if (!series || std::filesystem::space(store.folder(), error).available >= journal_bytes) return;
  // If the job is killed now, the set counts as damaged, for which the remedy is to drop it.
  if (series_rows(store, *series) * set.row_bytes() >= journal_bytes / 2)
    delete_files(lock, *series);
}

std::size_t drop_data(const WriteLock& lock, const DataSet& set) {
  const Store& store = lock.store();
  const std::optional<Series> series = series_of(store, set);
  if (!series) return 0;
  std::size_t tracks = 0;
  for (const Shard::Entry& entry : list_shards(store, *series)) tracks += entry.side_rows;
  store.db().run("DELETE FROM shards WHERE series = ?", series->number);
  store.db().run("DELETE FROM data_sets WHERE series = ?", series->number);
  return tracks;
}

}  // namespace coverseek
