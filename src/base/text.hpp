#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace coverseek {

/// Without the white space around it. Word processors add no-break spaces, so those go too.
inline std::string_view trimmed(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : {" ", "\t", "\r", "\n", "\u00a0"}) {
      while (text.starts_with(space)) text.remove_prefix(space.size());
      while (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

inline std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = 0; (end = text.find(separator)) != text.npos;
       text.remove_prefix(end + 1)) {
    parts.push_back(text.substr(0, end));
  }
  parts.push_back(text);
  return parts;
}

/// Changes only the letters A to Z.
inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

struct Character {
  char32_t code;
  std::size_t bytes;  ///< its length in UTF-8
};

/// Empty unless `text` starts with a character in valid UTF-8.
std::optional<Character> first_character(std::string_view text);

/// `valid_utf8(text)` in Unicode's composed form, NFC. Names that look alike then compare equal:
/// Linux types "ö" as one character, and macOS saves it as "o" and a combining mark.
std::string normalized(std::string_view text);

/// As `normalized`, but without letter case or width in any script, and with one kind of space,
/// hyphen and apostrophe. For comparing what people type, not for showing.
std::string folded(std::string_view text);

/// A text file's content as UTF-8, with '\n' for every kind of line end and no byte order marks.
/// Throws, with the line, unless `bytes` are UTF-8, or UTF-16 that starts with its mark.
std::string decoded(std::string_view bytes);

/// Empty unless all of `text` is one number of this type.
template <class Number>
std::optional<Number> to_number(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return {};
  return number;
}

}  // namespace coverseek
