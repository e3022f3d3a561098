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

}  // namespace

bool CsvReader::next() {
  if (text_.empty()) return false;
  line_ = next_line_;
  fields_.assign(1, {});
  bool quoted = false;
  bool blank = true;  // the field so far
  while (!text_.empty()) {
    const char c = text_.front();
    text_.remove_prefix(1);
    if (c == '\n') ++next_line_;
    if (c == '\n' && !quoted) break;
    if (c == delimiter_ && !quoted) {
      fields_.emplace_back();
      blank = true;
      continue;
    }
    if (c == '"' && quoted && text_.starts_with('"')) {
      text_.remove_prefix(1);
      fields_.back() += c;
    } else if (c == '"' && (quoted || blank)) {
      quoted = !quoted;
    } else {
      fields_.back() += c;
    }
    blank = blank && c == ' ';
  }
  unclosed_ = quoted;
  for (std::string& field : fields_) field = std::string(trimmed(field));
  return true;
}

std::string csv_cell(std::string_view text) {
  std::string cell = valid_utf8(text);
  if (looks_like_formula(cell)) cell.insert(0, 1, '\'');
  if (!needs_quotes(cell)) return cell;
  std::string quoted = "\"";
  for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string_view without_guard(std::string_view field) {
  return field.starts_with('\'') && looks_like_formula(field.substr(1)) ? field.substr(1) : field;
}

}  // namespace coverseek
