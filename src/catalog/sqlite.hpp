#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <unordered_map>
#include <vector>

struct sqlite3;
struct sqlite3_stmt;

namespace coverseek::sql {

class Database;

/// The rows of one statement. It must end before the same statement is run again.
class Cursor {
 public:
  Cursor(const Database& database, sqlite3_stmt* statement)
      : database_(database), statement_(statement, reset) {}

  /// Moves to the next row, and returns false after the last.
  bool next();

  /// An integer of any type, or a string.
  template <class T>
  [[nodiscard]] T get(int column) const {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(integer(column));
    } else {
      return T(text(column));
    }
  }

 private:
  friend class Database;
  static void reset(sqlite3_stmt* statement);
  void bind(int index, std::int64_t value);
  void bind(int index, std::string_view value);
  [[nodiscard]] std::int64_t integer(int column) const;
  [[nodiscard]] std::string_view text(int column) const;

  const Database& database_;
  std::unique_ptr<sqlite3_stmt, void (*)(sqlite3_stmt*)> statement_;
};

/// The state of a database, as one connection sees it.
struct Version {
  std::int64_t others_changes;
  std::int64_t own_changes;
  bool replaced;  ///< its path no longer leads to the file that is open

  bool operator==(const Version&) const = default;
};

/// A connection for one thread at a time. Statements are string literals, prepared once, and
/// values reach them only as parameters.
class Database {
 public:
  /// A file that is write-protected is opened for reading.
  Database(const std::filesystem::path& path, bool create);

  /// A copy in memory, which can be changed whether or not the file can.
  [[nodiscard]] Database private_copy() const;

  template <class... Values>
  Cursor query(const char* statement, const Values&... values) const {
    Cursor cursor(*this, prepared(statement));
    [[maybe_unused]] int index = 0;
    (cursor.bind(++index, values), ...);
    return cursor;
  }

  template <class... Values>
  void run(const char* statement, const Values&... values) const {
    for (Cursor cursor = query(statement, values...); cursor.next();) {
    }
  }

  /// The first column of every row.
  template <class T, class... Values>
  std::vector<T> column(const char* statement, const Values&... values) const {
    std::vector<T> found;
    for (Cursor row = query(statement, values...); row.next();) found.push_back(row.get<T>(0));
    return found;
  }

  /// The first column of the first row, or zero if there is none or it is NULL.
  template <class... Values>
  std::int64_t number(const char* statement, const Values&... values) const {
    Cursor row = query(statement, values...);
    return row.next() ? row.get<std::int64_t>(0) : 0;
  }

  /// Finds many rows in one pass over an index. `statement` reads "SELECT x, ... WHERE x >= ? ORDER
  /// BY x". Calls `visit(i, row)` for each row whose x is `wanted[i]`, in the order of x.
  template <class Value, class Visit>
  void scan(const char* statement, std::span<const Value> wanted, Visit visit) const {
    constexpr int longest_gap = 8;  // in rows; past that, searching the index again is quicker
    using View = std::conditional_t<std::is_integral_v<Value>, Value, std::string_view>;
    std::vector<std::size_t> order(wanted.size());
    std::iota(order.begin(), order.end(), 0);
    if (!std::ranges::is_sorted(wanted))
      std::ranges::sort(order, {}, [&](auto i) { return View(wanted[i]); });
    for (auto next = order.begin(); next != order.end();) {
      Cursor row = query(statement, wanted[*next]);
      for (int gap = 0; gap < longest_gap; ++gap) {
        if (!row.next()) return;
        const auto value = row.get<View>(0);
        while (wanted[*next] < value) {
          if (++next == order.end()) return;
        }
        for (auto same = next; same != order.end() && wanted[*same] == value; ++same) {
          visit(*same, row);
          gap = 0;
        }
      }
    }
  }

  /// Runs several statements that have no parameters.
  void script(const std::string& statements) const;

  /// Does nothing outside a transaction.
  void roll_back() const noexcept;

  [[nodiscard]] std::int64_t last_row() const;
  [[nodiscard]] Version version() const;
  [[nodiscard]] bool is_read_only() const;
  [[nodiscard]] bool in_transaction() const;
  [[noreturn]] void fail() const;

 private:
  Database(std::string shown_name, const char* file, int flags);
  sqlite3_stmt* prepared(const char* statement) const;

  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  mutable std::unordered_map<const char*, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>>
      statements_;
};

/// Rolls back unless committed. Inside another transaction it does nothing.
class Transaction {
 public:
  enum Mode : std::uint8_t { read, write };

  Transaction(const Database& database, Mode mode);
  Transaction(const Transaction&) = delete;
  ~Transaction();

  void commit();

 private:
  const Database& database_;
  bool outermost_;
};

}  // namespace coverseek::sql
