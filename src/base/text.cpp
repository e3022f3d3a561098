#include "base/text.hpp"

#include <utf8proc.h>

#include <cstdlib>
#include <memory>
#include <new>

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

std::string case_folded(std::string_view text) {
  return is_ascii(text) ? lower_case(text) : composed(normalized(text), UTF8PROC_CASEFOLD);
}

}  // namespace coverseek
