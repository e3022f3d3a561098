#include "base/text.hpp"

#include <iconv.h>
#include <utf8proc.h>

#include <cstdlib>
#include <memory>
#include <new>

#include "base/fail.hpp"
#include "coverseek/text.hpp"

namespace coverseek {
namespace {

const utf8proc_uint8_t* utf8_bytes(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

/// It has no early exit, so that the compiler can test many bytes at once.
bool is_ascii(std::string_view text) {
  unsigned char bits = 0;
  for (const char c : text) bits |= c;
  return bits < 0x80;
}

/// `valid_utf8(text)` in NFC, after any further changes that utf8proc's `options` ask for.
std::string composed(std::string_view text, int options) {
  const std::string valid = valid_utf8(text);
  utf8proc_uint8_t* result = nullptr;
  const auto size =
      utf8proc_map(utf8_bytes(valid), std::ssize(valid), &result,
                   static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | options));
  const std::unique_ptr<void, void (*)(void*)> owner(result, std::free);
  if (size < 0) throw std::bad_alloc();  // valid text leaves no other cause
  return {result, result + size};
}

/// As much of `bytes` as is valid in `encoding`, and whether that is all.
std::pair<std::string, bool> to_utf8(std::string_view bytes, const char* encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) fail("iconv cannot read {}", encoding);
  const std::unique_ptr<void, int (*)(iconv_t)> owner(converter, iconv_close);
  std::string text(bytes.size() / 2 * 3 + 1, '\0');  // two bytes of UTF-16 give three at most
  char* in = const_cast<char*>(bytes.data());
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  text.resize(text.size() - out_left);
  return {std::move(text), in_left == 0};
}

}  // namespace

std::optional<Character> first_character(std::string_view text) {
  utf8proc_int32_t code = 0;
  const auto length = utf8proc_iterate(utf8_bytes(text), std::ssize(text), &code);
  if (length <= 0) return {};
  return Character{static_cast<char32_t>(code), static_cast<std::size_t>(length)};
}

std::string valid_utf8(std::string_view text) {
  if (is_ascii(text)) return std::string(text);
  std::string valid;
  valid.reserve(text.size());
  while (!text.empty()) {
    const auto character = first_character(text);
    valid += character ? text.substr(0, character->bytes) : "\ufffd";
    text.remove_prefix(character ? character->bytes : 1);
  }
  return valid;
}

std::string normalized(std::string_view text) {
  return is_ascii(text) ? std::string(text) : composed(text, 0);
}

std::size_t display_width(std::string_view text) {
  if (is_ascii(text)) return text.size();
  const std::string whole = normalized(text);  // the letters of a Korean syllable share its columns
  std::size_t width = 0;
  for (std::string_view rest = whole; const auto character = first_character(rest);) {
    width += utf8proc_charwidth(static_cast<utf8proc_int32_t>(character->code));
    rest.remove_prefix(character->bytes);
  }
  return width;
}

std::string folded(std::string_view text) {
  if (is_ascii(text)) return lower_case(text);
  return composed(normalized(text),
                  UTF8PROC_CASEFOLD | UTF8PROC_COMPAT | UTF8PROC_LUMP | UTF8PROC_IGNORE);
}

std::string decoded(std::string_view bytes) {
  const bool is_utf16 = bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
  const auto [converted, is_whole] = to_utf8(bytes, is_utf16 ? "UTF-16" : "UTF-8");
  std::string text;
  text.reserve(converted.size());
  std::string_view rest = converted;
  while (!rest.empty() && rest[0] != '\0') {          // binary files and unmarked UTF-16 have zeros
    const bool is_mark = rest.starts_with("\ufeff");  // joined files have several
    if (!is_mark && !rest.starts_with("\r\n")) text += rest[0] == '\r' ? '\n' : rest[0];
    rest.remove_prefix(is_mark ? 3 : 1);
  }
  if (!is_whole || !rest.empty()) {
    fail(R"(line {} is not UTF-8 text; save it as UTF-8 (in a spreadsheet, as "CSV UTF-8"))",
         std::ranges::count(text, '\n') + 1);
  }
  return text;
}

}  // namespace coverseek
