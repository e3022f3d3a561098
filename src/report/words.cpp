#include "coverseek/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.hpp"

namespace coverseek {
namespace {

/// False for the control characters, and for the two others that XML forbids.
bool is_printable(char32_t code) {
  const bool is_control = code < 0x20 || (code >= 0x7f && code < 0xa0);
  return !is_control && code != 0xfffe && code != 0xffff;
}

}  // namespace

std::string printable_text(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; }))
    return std::string(text);
  std::string safe;
  while (!text.empty()) {
    const auto character = first_character(text);
    const std::size_t length = character && is_printable(character->code) ? character->bytes : 0;
    safe += length > 0 ? text.substr(0, length)
                       : fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return safe;
}

std::string counted(std::size_t count, std::string_view one, std::string_view many) {
  if (count == 1) return fmt::format("1 {}", one);
  return fmt::format("{} {}{}", fmt::group_digits(count), many.empty() ? one : many,
                     many.empty() ? "s" : "");
}

std::string duration_text(double seconds) {
  const long whole = std::lround(seconds);
  if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

std::string stretch_text(const Stretch& stretch) {
  if (std::isnan(stretch.start + stretch.end))
    return fmt::format("beats {}–{}", stretch.first_beat, stretch.end_beat);
  return fmt::format("{}–{}", duration_text(stretch.start), duration_text(stretch.end));
}

std::string key_text(int transpose) {
  if (transpose == 0) return "0";
  return transpose <= 6 ? fmt::format("+{}", transpose) : fmt::format("−{}", 12 - transpose);
}

std::string_view verdict_text(Verdict verdict) {
  return std::array{"Not likely the same song.", "Likely versions of the same song.",
                    "Likely the same recording.",
                    "Possibly versions of the same song."}[static_cast<std::size_t>(verdict)];
}

std::string alignment_text(const Alignment& alignment) {
  if (alignment.a.end_beat == 0) return "Nothing in them aligns.";
  return fmt::format("Score {:.1f}; from A to B, {} semitones and {:.2f} times the tempo.",
                     alignment.score, key_text(alignment.transpose), alignment.tempo_ratio);
}

std::string track_text(std::string_view id, std::string_view title, std::string_view artist) {
  if (!title.empty()) return fmt::format("{}{}{}", artist, artist.empty() ? "" : " – ", title);
  if (!id.starts_with('/')) return std::string(id);
  const std::filesystem::path path(id);
  return path.parent_path().filename() / path.filename();
}

}  // namespace coverseek
