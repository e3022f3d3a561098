#include "output.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <ranges>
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

std::string fitted_line(std::string_view text, Keep keep) {
  std::string line = printable_text(text);
  elide({&line, 1}, table_width, keep);
  return line + '\n';
}

void Table::add(std::vector<std::string> cells) {
  cells.resize(columns_.size());
  for (std::size_t i = 0; i < cells.size(); ++i) columns_[i].push_back(printable_text(cells[i]));
}

std::vector<std::size_t> Table::widths() const {
  std::vector<std::size_t> widths(columns_.size());
  std::size_t total = 0;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const auto body = columns_[i] | std::views::drop(has_header_ ? 1 : 0);
    if (std::ranges::all_of(body, [](const std::string& cell) { return cell.empty(); })) continue;
    for (const std::string& cell : columns_[i])
      widths[i] = std::max(widths[i], display_width(cell));
    total += widths[i] + gap;
  }
  // The widest column that can be elided gives way, but the first may stay half as wide again.
  const auto excess = [&](std::size_t i) {
    return kinds_[i] == 't' || kinds_[i] == 'p' ? widths[i] * (i == 0 ? 2 : 3) : 0;
  };
  constexpr std::size_t narrowest = 6;
  for (; total > table_width + gap; --total) {
    const std::size_t i =
        std::ranges::max(std::views::iota(std::size_t{0}, widths.size()), {}, excess);
    if (excess(i) == 0 || widths[i] <= narrowest) break;
    --widths[i];
  }
  return widths;
}

std::string Table::text() const {
  const std::vector<std::size_t> widths = this->widths();
  std::vector<std::string> lines(columns_[0].size());
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (widths[i] == 0) continue;
    std::vector<std::string> cells = columns_[i];
    elide(cells, widths[i], kinds_[i] == 'p' ? Keep::end : Keep::start);
    for (std::size_t row = 0; row < lines.size(); ++row) {
      const std::size_t padding = widths[i] - std::min(widths[i], display_width(cells[row]));
      const std::size_t before = kinds_[i] == 'r' ? padding : 0;
      lines[row].append(before, ' ').append(cells[row]).append(padding - before + gap, ' ');
    }
  }
  std::string text;
  for (const std::string& line : lines)
    text.append(line, 0, line.find_last_not_of(' ') + 1) += '\n';
  return text;
}

}  // namespace coverseek::program
