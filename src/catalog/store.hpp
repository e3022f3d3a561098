#pragma once

#include <unistd.h>

#include <filesystem>
#include <optional>

#include "base/file.hpp"
#include "base/paths.hpp"
#include "catalog/layout.hpp"
#include "catalog/sqlite.hpp"
#include "coverseek/runtime.hpp"

namespace coverseek {

/// An open catalog: its folder and its database. The other files here say what is in them.
class Store {
 public:
  /// With `create`, a folder that is missing or empty becomes an empty catalog.
  ///
  /// A catalog of an older format is migrated. If it is read-only, or has a writer, the migration
  /// is made in a private copy of the database, for as long as that is so.
  Store(const std::filesystem::path& folder, bool create);

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] std::filesystem::path shard_folder() const { return folder_ / shard_folder_name; }
  [[nodiscard]] const sql::Database& db() const { return copy_ ? *copy_ : database_; }

  /// Whether the folder may be shared with other machines.
  [[nodiscard]] bool is_on_network() const { return on_network_; }
  /// Differs from an earlier result if anyone has changed or replaced the catalog since.
  [[nodiscard]] sql::Version version() const { return database_.version(); }

 private:
  friend class Snapshot;
  friend class WriteLock;

  void make_copy() const;

  std::filesystem::path folder_;
  sql::Database database_;
  bool on_network_;
  mutable std::optional<sql::Database> copy_;
  mutable sql::Version copied_{};
};

/// While this lives, the catalog's rows stay as they are, and so do the shards that they name. Keep
/// it briefly, as a writer's commit waits for it.
class Snapshot {
 public:
  explicit Snapshot(const Store& store);

 private:
  sql::Transaction transaction_;
};

/// The right to change a catalog, which one job holds at a time. Readers need no lock. The system
/// releases it when its holder dies.
class WriteLock {
 public:
  /// Waits for another writer to finish, and says so.
  static WriteLock wait(const Store& store, const Runtime& runtime);
  /// Empty if the catalog is read-only or has a writer.
  static std::optional<WriteLock> attempt(const Store& store);

  WriteLock(WriteLock&&) = default;
  ~WriteLock();

  [[nodiscard]] const Store& store() const { return *store_; }

  /// Commits what `change` does, all or nothing. Then deletes the shard files that no row names:
  /// those that were replaced, and those of a change that failed or was killed.
  void commit(const std::function<void()>& change) const;

 private:
  WriteLock(const Store& store, Descriptor file);

  const Store* store_;
  Descriptor file_;
  pid_t holder_ = getpid();
};

}  // namespace coverseek
