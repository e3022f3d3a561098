#include "catalog/series.hpp"

#include "base/fail.hpp"
#include "base/hash.hpp"
#include "base/npy.hpp"

namespace coverseek {
namespace fs = std::filesystem;
namespace {

/// A shard of this size is never rewritten.
constexpr std::size_t settled_bytes = std::size_t{8} << 20;

fs::path array_path(const Store& store, std::int64_t shard, const Series::Array& array) {
  return store.shard_folder() / fmt::format("{:06}.{}.npy", shard, array.name);
}

std::vector<std::size_t> shape_of(const Series::Array& array, std::size_t rows) {
  return array.columns == 1 ? std::vector{rows} : std::vector{rows, array.columns};
}

}  // namespace

Shard::Shard(const Store& store, const Series& series, const Entry& entry)
    : entry_(entry), name_(array_path(store, entry.number, series.main)), remedy_(series.remedy) {
  // A local file stays readable when it is deleted. On a file server, a mapped one ends the process
  // with SIGBUS once another machine deletes it, as happens to a small shard that is joined.
  const bool may_vanish =
      entry.rows * series.main.row_bytes() < settled_bytes && store.is_on_network();
  copies_.reserve(2);
  const auto map = [&](const Series::Array& array, std::size_t rows) {
    const fs::path path = array_path(store, entry.number, array);
    try {
      const Bytes file = may_vanish ? bytes_of(copies_.emplace_back(read_file(path, SIZE_MAX)))
                                    : files_.emplace_back(path).bytes();
      const std::string header = npy_header(array.type, shape_of(array, rows));
      if (file.size() != header.size() + rows * array.row_bytes() ||
          !text_in(file).starts_with(header)) {
        fail("this is not the array of {} rows that was stored", rows);
      }
      return file.subspan(header.size());
    } catch (const Error& error) {
      fail_as_damaged(path, error.what(), remedy_);
    }
  };
  main_ = map(series.main, entry.rows);
  side_ = map(series.side, entry.side_rows);
}

void Shard::verify() const {
  if (Hash().add(main_).add(side_).value() != entry_.checksum) {
    fail_as_damaged(name_, "this file or the one that goes with it fails its checksum", remedy_);
  }
}

std::vector<Shard::Entry> list_shards(const Store& store, const Series& series) {
  std::vector<Shard::Entry> entries;
  auto row = store.db().query(
      "SELECT number, first_row, rows, coalesce(side_rows, rows), checksum FROM shards "
      "WHERE series = ? ORDER BY first_row, number",
      series.number);
  while (row.next()) {
    entries.push_back({row.get<std::int64_t>(0), row.get<std::size_t>(1), row.get<std::size_t>(2),
                       row.get<std::size_t>(3), row.get<std::uint64_t>(4)});
  }
  return entries;
}

std::size_t series_rows(const Store& store, const Series& series) {
  return store.db().number("SELECT max(first_row + rows) FROM shards WHERE series = ?",
                           series.number);
}

void append_rows(const WriteLock& lock, const Series& series, Bytes main, Bytes side) {
  if (side.empty()) return;
  const Store& store = lock.store();
  std::size_t rows = main.size() / series.main.row_bytes();
  std::size_t side_rows = side.size() / series.side.row_bytes();
  std::size_t first_row = series_rows(store, series);

  // A shard is joined unless it is over twice the size of what follows it. So a row is rewritten
  // only O(log n) times.
  std::vector<Bytes> mains{main};
  std::vector<Bytes> sides{side};
  std::vector<Shard> taken;
  for (auto entries = list_shards(store, series); !entries.empty(); entries.pop_back()) {
    const Shard::Entry& last = entries.back();
    if (last.rows > 2 * rows || last.rows * series.main.row_bytes() >= settled_bytes) break;
    const Shard& shard = taken.emplace_back(store, series, last);
    shard.verify();  // or the new checksum would vouch for old damage
    mains.insert(mains.begin(), shard.main());
    sides.insert(sides.begin(), shard.side());
    rows += last.rows;
    side_rows += last.side_rows;
    first_row = last.first_row;
    store.db().run("DELETE FROM shards WHERE number = ?", last.number);
  }

  Hash checksum;
  for (const auto& parts : {mains, sides}) {
    for (const Bytes part : parts) checksum.add(part);
  }
  store.db().run(
      "INSERT INTO shards (series, first_row, rows, side_rows, checksum) VALUES (?, ?, ?, ?, ?)",
      series.number, first_row, rows, side_rows, checksum.value());
  const std::int64_t number = store.db().last_row();

  std::error_code ignored;  // writing the files reports it
  fs::create_directory(store.shard_folder(), ignored);
  const auto write_array = [&](const Series::Array& array, std::size_t length,
                               const std::vector<Bytes>& parts) {
    write_file(array_path(store, number, array), [&](const Writer& write) {
      write(bytes_of(npy_header(array.type, shape_of(array, length))));
      for (const Bytes part : parts) write(part);
    });
  };
  write_array(series.main, rows, mains);
  write_array(series.side, side_rows, sides);
  sync_folder(store.shard_folder());
}

void delete_files(const WriteLock& lock, const Series& series) {
  std::error_code ignored;
  for (const Shard::Entry& entry : list_shards(lock.store(), series)) {
    for (const Series::Array& array : {series.main, series.side})
      fs::remove(array_path(lock.store(), entry.number, array), ignored);
  }
}

}  // namespace coverseek
