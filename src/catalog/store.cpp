#include "catalog/store.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/file.h>
#include <sys/statfs.h>

#include <algorithm>
#include <cerrno>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "catalog/damage.hpp"

namespace coverseek {
namespace fs = std::filesystem;
namespace {

fs::path database_path(const fs::path& folder, bool create) {
  fs::path path = folder / database_name;
  std::error_code error;
  // In this order, a catalog that another process is creating is seen as vacant or as there.
  const bool vacant =
      !fs::exists(folder, error) || (fs::is_directory(folder) && fs::is_empty(folder, error));
  if (fs::exists(path, error)) return path;
  if (error) fail("{}: {}", folder.string(), error.message());
  if (!vacant) {
    fail("{}: is not a catalog (it has no {}){}", folder.string(), database_name,
         create ? ", and a new catalog needs a new or empty folder" : "");
  }
  if (!create) fail("{}: there is no catalog here; `coverseek add` makes one", folder.string());
  fs::create_directories(folder, error);
  if (error) fail("{}: cannot be created: {}", folder.string(), error.message());
  return path;
}

/// 0 for a database that is new, or whose creation was cut short.
std::int64_t format_of(const sql::Database& db, const fs::path& folder) {
  const sql::Transaction snapshot(db, sql::Transaction::read);
  if (db.number("SELECT count(*) FROM sqlite_schema") == 0) {
    if (!fs::exists(folder / shard_folder_name)) return 0;
    fail_as_damaged(folder, fmt::format("it has shards, but {} is empty", database_name));
  }
  const std::int64_t format = db.number("PRAGMA user_version");
  if (db.number("PRAGMA application_id") != application_id || format < 1)
    fail("{}: {} does not belong to coverseek", folder.string(), database_name);
  if (format > catalog_format) {
    fail(
        "{}: the catalog has format version {}, and this coverseek reads up to {}; use a newer one",
        folder.string(), format, catalog_format);
  }
  return format;
}

/// Brings a database to the current format, all or nothing.
void migrate(const sql::Database& db, const fs::path& folder) {
  if (format_of(db, folder) == catalog_format) return;
  sql::Transaction transaction(db, sql::Transaction::write);
  for (const char* script : std::span(migrations).subspan(format_of(db, folder))) db.script(script);
  db.script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", application_id,
                        catalog_format));
  transaction.commit();
}

bool is_network_folder(const fs::path& folder) {
  constexpr std::uint32_t lustre = 0x0bd00bd0, gpfs = 0x47504653, beegfs = 0x19830326;
  constexpr std::uint32_t cifs = 0xff534d42, smb2 = 0xfe534d42, fuse = 0x65735546,
                          ceph = 0x00c36400;
  constexpr std::uint32_t shared[] = {NFS_SUPER_MAGIC, cifs, smb2,  fuse, ceph,
                                      lustre,          gpfs, beegfs};
  struct statfs system{};
  return statfs(folder.c_str(), &system) == 0 &&
         std::ranges::count(shared, static_cast<std::uint32_t>(system.f_type)) > 0;
}

Descriptor open_lock_file(const Store& store) {
  return Descriptor(open((store.folder() / lock_name).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
}

void delete_unlisted_shards(const Store& store) {
  const auto listed = store.db().column<std::size_t>("SELECT number FROM shards ORDER BY number");
  std::error_code ignored;  // the next commit tries again
  for (const auto& entry : fs::directory_iterator(store.shard_folder(), ignored)) {
    const std::string name = entry.path().filename();
    const auto number = to_number<std::size_t>(split(name, '.')[0]);
    if (number && name.ends_with(".npy") && !std::ranges::binary_search(listed, *number)) {
      fs::remove(entry, ignored);
    }
  }
}

}  // namespace

Store::Store(const fs::path& folder, bool create)
    : folder_(folder),
      database_(database_path(folder, create), create),
      on_network_(is_network_folder(folder)) {
  const std::int64_t format = format_of(database_, folder);
  if (format == 0) migrate(database_, folder);
  if (format != 0 && format != catalog_format && !WriteLock::attempt(*this)) make_copy();
}

void Store::make_copy() const {
  copied_ = version();
  copy_.reset();
  if (format_of(database_, folder_) != catalog_format)
    migrate(copy_.emplace(database_.private_copy()), folder_);
}

Snapshot::Snapshot(const Store& store) : transaction_(store.database_, sql::Transaction::read) {
  if (store.copy_ && store.version() != store.copied_) store.make_copy();
}

WriteLock::WriteLock(const Store& store, Descriptor file) : store_(&store), file_(std::move(file)) {
  migrate(store.database_, store.folder());
  store.copy_.reset();
}

WriteLock::~WriteLock() {
  // Closing the file is not enough, as a child that was forked meanwhile has it open too.
  if (file_ && getpid() == holder_) flock(file_.get(), LOCK_UN);
}

WriteLock WriteLock::wait(const Store& store, const Runtime& runtime) {
  Descriptor file = open_lock_file(store);
  if (!file) fail_with_errno(store.folder().string() + ": the catalog cannot be changed");
  if (flock(file.get(), LOCK_EX | LOCK_NB) != 0) {
    runtime.notice(
        fmt::format("waiting for another writer of {} to finish", store.folder().string()));
    if (flock(file.get(), LOCK_EX) != 0) {
      fail_with_errno(store.folder().string() + ": the catalog cannot be locked");
    }
  }
  return {store, std::move(file)};
}

std::optional<WriteLock> WriteLock::attempt(const Store& store) try {
  if (store.database_.is_read_only()) return {};
  Descriptor file = open_lock_file(store);
  if (!file || flock(file.get(), LOCK_EX | LOCK_NB) != 0) return {};
  return WriteLock(store, std::move(file));
} catch (const Error&) {
  return {};  // there is no room to migrate it
}

void WriteLock::commit(const std::function<void()>& change) const {
  try {
    sql::Transaction transaction(store_->db(), sql::Transaction::write);
    change();
    transaction.commit();
  } catch (...) {
    delete_unlisted_shards(*store_);
    throw;
  }
  delete_unlisted_shards(*store_);
}

}  // namespace coverseek
