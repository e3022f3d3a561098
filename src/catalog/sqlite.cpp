#include "catalog/sqlite.hpp"

#include <sqlite3.h>

#include <system_error>

#include "base/fail.hpp"
#include "catalog/damage.hpp"

namespace coverseek::sql {
namespace {

/// Only a commit or a short read is ever waited for, but a file server can make those slow.
constexpr int patience_milliseconds = 600'000;

}  // namespace

bool Cursor::next() {
  const int status = sqlite3_step(statement_.get());
  if (status != SQLITE_ROW && status != SQLITE_DONE) database_.fail();
  return status == SQLITE_ROW;
}

void Cursor::reset(sqlite3_stmt* statement) { sqlite3_reset(statement); }

void Cursor::bind(int index, std::int64_t value) {
  if (sqlite3_bind_int64(statement_.get(), index, value) != SQLITE_OK) database_.fail();
}

void Cursor::bind(int index, std::string_view value) {
  if (sqlite3_bind_text64(statement_.get(), index, value.empty() ? "" : value.data(), value.size(),
                          SQLITE_TRANSIENT, SQLITE_UTF8) != SQLITE_OK) {
    database_.fail();
  }
}

std::int64_t Cursor::integer(int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

std::string_view Cursor::text(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

// An absolute path cannot be mistaken for a "file:" URI.
Database::Database(const std::filesystem::path& path, bool create)
    : Database(path, absolute(path).c_str(), create ? SQLITE_OPEN_CREATE : 0) {}

Database::Database(std::string shown_name, const char* file, int flags)
    : path_(std::move(shown_name)), connection_(nullptr, sqlite3_close) {
  sqlite3* connection = nullptr;
  const int status = sqlite3_open_v2(file, &connection,
                                     flags | SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(connection);
  if (status != SQLITE_OK) fail();
  sqlite3_busy_timeout(connection, patience_milliseconds);
  // The rollback journal works on NFS, where a write-ahead log does not. With no spilling, a writer
  // keeps readers out only while it commits.
  script(
      "PRAGMA synchronous = EXTRA; PRAGMA cache_spill = OFF; PRAGMA cache_size = -65536;"
      "PRAGMA temp_store = MEMORY");
}

Database Database::private_copy() const {
  Database copy(path_, ":memory:", 0);
  sqlite3_backup* backup =
      sqlite3_backup_init(copy.connection_.get(), "main", connection_.get(), "main");
  if (backup == nullptr) copy.fail();
  sqlite3_backup_step(backup, -1);
  if (sqlite3_backup_finish(backup) != SQLITE_OK) copy.fail();
  return copy;
}

sqlite3_stmt* Database::prepared(const char* statement) const {
  if (const auto found = statements_.find(statement); found != statements_.end()) {
    return found->second.get();
  }
  sqlite3_stmt* made = nullptr;
  if (sqlite3_prepare_v2(connection_.get(), statement, -1, &made, nullptr) != SQLITE_OK) fail();
  statements_.try_emplace(statement, made, sqlite3_finalize);
  return made;
}

void Database::script(const std::string& statements) const {
  if (sqlite3_exec(connection_.get(), statements.c_str(), nullptr, nullptr, nullptr) != 0) fail();
}

void Database::roll_back() const noexcept {
  sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
}

std::int64_t Database::last_row() const { return sqlite3_last_insert_rowid(connection_.get()); }

Version Database::version() const {
  int moved = 0;
  sqlite3_file_control(connection_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &moved);
  return {number("PRAGMA data_version"), sqlite3_total_changes64(connection_.get()), moved != 0};
}

bool Database::is_read_only() const { return sqlite3_db_readonly(connection_.get(), "main") != 0; }
bool Database::in_transaction() const { return sqlite3_get_autocommit(connection_.get()) == 0; }

void Database::fail() const {
  const int code = sqlite3_errcode(connection_.get());
  const char* message = sqlite3_errmsg(connection_.get());
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) fail_as_damaged(path_, message);
  const int cause = sqlite3_system_errno(connection_.get());
  if (cause != 0 && (code == SQLITE_IOERR || code == SQLITE_CANTOPEN)) {
    coverseek::fail("{}: {} ({})", path_, message, std::generic_category().message(cause));
  }
  coverseek::fail("{}: {}", path_, message);
}

Transaction::Transaction(const Database& database, Mode mode)
    : database_(database), outermost_(!database.in_transaction()) {
  if (outermost_) database_.run(mode == write ? "BEGIN IMMEDIATE" : "BEGIN");
}

Transaction::~Transaction() {
  if (outermost_) database_.roll_back();
}

void Transaction::commit() {
  if (outermost_) database_.run("COMMIT");
  outermost_ = false;
}

}  // namespace coverseek::sql
