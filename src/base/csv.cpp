#include "base/csv.hpp"

#include "base/text.hpp"
#include "coverseek/text.hpp"

namespace coverseek {
namespace {

bool looks_like_formula(std::string_view text) {
  return trimmed(text).substr(0, 1).find_first_of("=+-@") == 0;
}

/// It has no branches, so that the compiler can test many bytes at once.
bool needs_quotes(std::string_view text) {
  unsigned char found = 0;
  for (const char c : text) {
    for (const char special : {'"', ',', ';', '\t', '\r', '\n'}) found |= c == special ? 1 : 0;
  }
  return found != 0;
}

/// What is in the quotes that `text` starts with, where "" stands for ", and their length with both
/// quotation marks. The length is 0 if they are never closed.
std::pair<std::string, std::size_t> read_quotes(std::string_view text) {
  std::string inside;
  for (std::size_t i = 1; i < text.size(); ++i) {
    if (text[i] == '"') {
      ++i;
      if (!text.substr(i).starts_with('"')) return {inside, i};
    }
    inside += text[i];
  }
  return {};
}

}  // namespace

bool CsvReader::next() {
  if (text_.empty()) return false;
  line_ = next_line_;
  fields_.clear();
  unclosed_ = false;
  for (bool more = true; more;) {
    const std::string_view before = text_;
    fields_.push_back(take_field());
    more = text_.starts_with(delimiter_);
    if (!text_.empty()) text_.remove_prefix(1);
    next_line_ += std::ranges::count(before.substr(0, before.size() - text_.size()), '\n');
  }
  return true;
}

std::size_t CsvReader::field_end(std::size_t from) const {
  while (from < text_.size() && text_[from] != delimiter_ && text_[from] != '\n') ++from;
  return from;
}

std::string CsvReader::take_field() {
  std::size_t end = field_end(0);
  std::string field(trimmed(text_.substr(0, end)));
  if (field.starts_with('"')) {
    const std::size_t open = text_.find('"');
    const auto [inside, length] = read_quotes(text_.substr(open));
    const std::size_t close = open + length;
    const std::size_t quoted_end = field_end(close);
    if (length > 0 && trimmed(text_.substr(close, quoted_end - close)).empty()) {
      field = trimmed(inside);
      end = quoted_end;
    } else if (length == 0 || inside.find('\n') != inside.npos) {
      unclosed_ = true;
    }  // else the quotes are part of the text, as in: "Heroes" (live)
  }
  text_.remove_prefix(end);
  return field;
}

std::string csv_cell(std::string_view text) {
  std::string cell = valid_utf8(text);
  if (looks_like_formula(cell)) cell.insert(0, 1, '\'');
  if (!needs_quotes(cell)) return cell;
  std::string quoted = "\"";
  for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string unquoted(std::string_view line) {
  line = trimmed(line);
  if (!line.starts_with('"')) return std::string(line);
  const auto [inside, length] = read_quotes(line);
  return std::string(length == line.size() ? trimmed(inside) : line);
}

std::string_view without_guard(std::string_view field) {
  return field.starts_with('\'') && looks_like_formula(field.substr(1)) ? field.substr(1) : field;
}

}  // namespace coverseek
