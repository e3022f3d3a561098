#pragma once

// How results are put into words, on a terminal, in a picture or on a page.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "coverseek/compare.hpp"

namespace coverseek {

/// With control characters and bytes that are not UTF-8 spelled as \xNN.
std::string printable_text(std::string_view text);

/// With U+FFFD, the replacement character, for each byte that is not part of valid UTF-8.
std::string valid_utf8(std::string_view text);

/// `valid_utf8(text)` as a field of CSV. Where a spreadsheet would take it for a formula, an
/// apostrophe goes first.
std::string csv_cell(std::string_view text);

/// The columns that printable text takes on a terminal: two for a wide character, and none for a
/// combining one.
std::size_t display_width(std::string_view text);

/// The part of a text that says most: the start of a title, or the end of a path.
enum class Keep : std::uint8_t { start, end };

/// Shortens printable texts to `width` columns, with "…" for what is left out. Those that would
/// then read alike show the place where they differ.
void elide(std::span<std::string> texts, std::size_t width, Keep keep);

/// "1,234 tracks".
std::string counted(std::size_t count, std::string_view one, std::string_view many = "");

/// "3:05", or "1:02:03".
std::string duration_text(double seconds);

/// "0:12–3:05", or "beats 20–380" if the track has no times.
std::string stretch_text(const Stretch& stretch);
/// The shorter way round: "+2", "−3" or "0".
std::string key_text(int transpose);

/// "Likely the same recording."
std::string_view verdict_text(Verdict verdict);
/// A sentence with the score, the key and the tempo.
std::string alignment_text(const Alignment& alignment);

/// "Artist – Title", or else the id; of a path, the last folder and the file.
std::string track_text(std::string_view id, std::string_view title, std::string_view artist);

}  // namespace coverseek
