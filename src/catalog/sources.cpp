#include "catalog/sources.hpp"

#include <sys/stat.h>

#include <cerrno>

namespace coverseek {
namespace {

/// `statement` selects the value that is looked for, and then the fields of a `Source` in order.
template <class Value>
std::vector<std::vector<Source>> scan_sources(const Store& store, const char* statement,
                                              std::span<const Value> wanted) {
  const Snapshot snapshot(store);
  std::vector<std::vector<Source>> sources(wanted.size());
  store.db().scan(statement, wanted, [&](std::size_t i, const sql::Cursor& row) {
    const auto number = [&](int column) { return row.get<std::int64_t>(column); };
    sources[i].push_back({.path = row.get<std::string>(1),
                          .stamp = {number(2), number(3), number(4), number(5)},
                          .key = row.get<Key>(6),
                          .id = row.get<std::string>(7),
                          .front_end = row.get<std::string>(8)});
  });
  return sources;
}

}  // namespace

std::optional<Stamp> Stamp::of(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return {};
  const auto nanoseconds = [](timespec time) { return time.tv_sec * 1'000'000'000 + time.tv_nsec; };
  return Stamp{status.st_size, nanoseconds(status.st_mtim),
               static_cast<std::int64_t>(status.st_ino), nanoseconds(status.st_ctim)};
}

bool is_gone(const std::string& path) {
  return !Stamp::of(path) && (errno == ENOENT || errno == ENOTDIR);
}

bool has_left(const std::string& path) {
  return Stamp::of(path) ? path_id(path) != path : is_gone(path);
}

std::vector<std::vector<Source>> tracks_from(const Store& store,
                                             std::span<const std::string> paths) {
  return scan_sources(
      store,
      "SELECT path, path, size, modified, inode, inode_changed, track, id, front_end "
      "FROM sources CROSS JOIN tracks ON key = track WHERE path >= ? ORDER BY path",
      paths);
}

std::vector<std::vector<Source>> files_of(const Store& store, std::span<const Key> keys) {
  return scan_sources(
      store,
      "SELECT track, path, size, modified * (NOT EXISTS "
      "(SELECT 1 FROM sources WHERE path = own.path AND track != own.track)), "
      "inode, inode_changed, track, '', '' FROM sources AS own WHERE track >= ? ORDER BY track",
      keys);
}

std::vector<std::pair<std::int64_t, std::int64_t>> shared_stamps(const Store& store) {
  std::vector<std::pair<std::int64_t, std::int64_t>> stamps;
  auto row = store.db().query(
      "SELECT size, modified FROM sources GROUP BY 1, 2 HAVING min(path) != max(path)");
  while (row.next()) stamps.emplace_back(row.get<std::int64_t>(0), row.get<std::int64_t>(1));
  return stamps;
}

std::vector<std::string> files_under(const Store& store, const std::string& folder) {
  const std::string start = folder.substr(0, folder.find_last_not_of('/') + 1);
  return store.db().column<std::string>(  // '0' is the byte after '/'
      "SELECT DISTINCT path FROM sources WHERE path > ? AND path < ? ORDER BY path", start + '/',
      start + '0');
}

}  // namespace coverseek
