#include "output.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <system_error>

#include "status_line.hpp"

namespace coverseek::program {
namespace {

std::string dump(const Record& record) {
  return record.dump(-1, ' ', false, Record::error_handler_t::replace);
}

struct Cells {
  std::vector<std::string> names;
  std::vector<std::string> values;

  void add(const std::string& name, const Record& value) {
    const bool is_list = value.is_array() && (value.empty() || value[0].is_object());
    if (value.is_structured() && !is_list) {
      for (const auto& item : value.items())
        add((name.empty() ? "" : name + ".") + item.key(), item.value());
      return;
    }
    names.push_back(csv_cell(name));
    values.push_back(value.is_string() ? csv_cell(value.get<std::string>())
                                       : dump(is_list ? Record(value.size()) : value));
  }
};

[[noreturn]] void fail_to_print() {
  throw std::system_error(errno, std::generic_category(), "the output cannot be written");
}

std::size_t width(const std::string& text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xc0) != 0x80; });
}

}  // namespace

void print(std::string_view text) {
  status_line().clear_for_output();
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) fail_to_print();
}

void flush_output() {
  if (std::fflush(stdout) != 0) fail_to_print();
}

void print_records(std::span<const Record> records, Format format, bool header) {
  for (const Record& record : records) {
    if (format == Format::json) {
      print(dump(record) + '\n');
      continue;
    }
    Cells cells;
    cells.add("", record);
    if (header && &record == records.data())
      print(fmt::format("{}\n", fmt::join(cells.names, ",")));
    print(fmt::format("{}\n", fmt::join(cells.values, ",")));
  }
}

void print_result(const Record& record, std::string_view text, Format format) {
  if (format == Format::table) return print(text);
  print_records({&record, 1}, format);
}

void add_json_string(std::string& json, std::string_view text) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(text, is_plain)) {
    ((json += '"') += text) += '"';
  } else {
    json += dump(text);
  }
}

void Table::add(std::vector<std::string> cells) {
  for (std::string& cell : cells) cell = printable_text(cell);
  rows_.push_back(std::move(cells));
}

std::string Table::text() const {
  std::vector<std::size_t> widths(alignment_.size());
  std::vector<bool> filled(alignment_.size());
  for (const auto& row : rows_) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], width(row[i]));
      filled[i] = filled[i] || (!row[i].empty() && (&row != rows_.data() || !has_header_));
    }
  }
  std::string text;
  for (const auto& row : rows_) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (!filled[i]) continue;
      const std::string padding(widths[i] - width(row[i]), ' ');
      text += (alignment_[i] == 'r' ? padding + row[i] : row[i] + padding) + "  ";
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace coverseek::program
