#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace coverseek {

/// Reads delimited text row by row. Fields may be quoted, and lose the white space around them.
class CsvReader {
 public:
  /// Lines end with '\n' alone. `text` starts on line `first_line`.
  CsvReader(std::string_view text, char delimiter, std::size_t first_line = 1)
      : text_(text), delimiter_(delimiter), next_line_(first_line) {}

  /// Moves to the next row, and returns false after the last.
  bool next();

  [[nodiscard]] const std::vector<std::string>& fields() const { return fields_; }
  /// Where the row starts.
  [[nodiscard]] std::size_t line() const { return line_; }
  /// Whether a field of the row opens a quote that no field's end closes.
  [[nodiscard]] bool unclosed() const { return unclosed_; }

 private:
  [[nodiscard]] std::size_t field_end(std::size_t from) const;
  /// Leaves the delimiter or the line end that follows the field.
  std::string take_field();

  std::string_view text_;
  char delimiter_;
  std::size_t next_line_;
  std::size_t line_ = 0;
  std::vector<std::string> fields_;
  bool unclosed_ = false;
};

/// A line as one field: without the white space around it, or quotes that enclose all of it.
std::string unquoted(std::string_view line);

/// Without the apostrophe that `csv_cell` puts in front of a formula.
std::string_view without_guard(std::string_view field);

}  // namespace coverseek
