#pragma once

// Results go to standard output; notes, errors and progress go to standard error. Titles and paths
// are anyone's text, and are made harmless for wherever they go.

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "coverseek/text.hpp"

namespace coverseek::program {

enum class Format : std::uint8_t { table, json, csv };

using Record = nlohmann::ordered_json;

/// Throws if standard output cannot take it.
void print(std::string_view text);
void flush_output();

/// A line of JSON for each, or CSV with a header. For CSV, nested keys are joined with dots, and a
/// list of objects becomes its length.
void print_records(std::span<const Record> records, Format format, bool header = true);

/// A record for programs, or `text` for people.
void print_result(const Record& record, std::string_view text, Format format);

/// Appends `text` in quotes. Bytes that are not UTF-8 become U+FFFD.
void add_json_string(std::string& json, std::string_view text);

/// The columns of a terminal that a table is made to fit.
inline constexpr std::size_t table_width = 100;

/// Printable, and no wider than a table.
std::string fitted_line(std::string_view text, Keep keep);

/// Columns, padded to line up. One that has nothing but its header is left out.
class Table {
 public:
  /// A letter for each column. 'l' and 'r' are whole, on the left or the right. Text ('t') and
  /// paths ('p') are elided until the table fits, those in its first column least.
  explicit Table(std::string kinds, bool has_header = false)
      : kinds_(std::move(kinds)), has_header_(has_header), columns_(kinds_.size()) {}

  void add(std::vector<std::string> cells);
  [[nodiscard]] std::string text() const;

 private:
  static constexpr std::size_t gap = 2;

  /// 0 for a column that is left out.
  [[nodiscard]] std::vector<std::size_t> widths() const;

  std::string kinds_;
  bool has_header_;
  std::vector<std::vector<std::string>> columns_;
};

}  // namespace coverseek::program
