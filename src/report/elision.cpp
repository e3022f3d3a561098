// Shortens the texts of a table's column, so that they still differ.

#include <algorithm>
#include <tuple>

#include "base/text.hpp"
#include "coverseek/text.hpp"

namespace coverseek {
namespace {

/// Where the letter that holds byte `place` starts. A letter includes its combining marks.
std::size_t letter_start(std::string_view text, std::size_t place) {
  for (; place > 0 && place < text.size(); --place) {
    const auto character = first_character(text.substr(place));
    if (character && display_width(text.substr(place, character->bytes)) > 0) break;
  }
  return place;
}

/// As many whole letters from the start of `text` as fit.
std::string_view start_within(std::string_view text, std::size_t width) {
  std::size_t end = 0;
  while (const auto character = first_character(text.substr(end))) {
    const std::size_t columns = display_width(text.substr(end, character->bytes));
    if (columns > width) break;
    width -= columns;
    end += character->bytes;
  }
  return text.substr(0, end);
}

/// As many whole letters from the end of `text` as fit.
std::string_view end_within(std::string_view text, std::size_t width) {
  std::size_t start = text.size();
  while (start > 0) {
    const std::size_t before = letter_start(text, start - 1);
    const std::size_t columns = display_width(text.substr(before, start - before));
    if (columns > width) break;
    width -= columns;
    start = before;
  }
  return text.substr(start);
}

std::string shortened(std::string_view text, std::size_t width, Keep keep) {
  if (display_width(text) <= width) return std::string(text);
  if (width == 0) return "";
  return keep == Keep::start ? std::string(start_within(text, width - 1)) + "…"
                             : "…" + std::string(end_within(text, width - 1));
}

/// Shows `text` from byte `place` on, after a little of its start.
std::string shown_from(std::string_view text, std::size_t place, std::size_t width, Keep keep) {
  const std::size_t word = text.substr(0, place).find_last_of(" /_-") + 1;
  const std::size_t from = letter_start(text, place - word <= width / 3 ? word : place);
  if (from == 0 || width < 3) return shortened(text, width, Keep::start);
  const std::string_view rest = text.substr(from);
  // The start gets a third of the room, or all that the rest leaves.
  const std::size_t least = keep == Keep::start ? width / 3 : 0;
  const std::size_t spare = width - 1 - std::min(display_width(rest), width - 1);
  const std::string lead =
      std::string(start_within(text.substr(0, from), std::max(least, spare))) + "…";
  return lead + shortened(rest, width - display_width(lead), Keep::start);
}

struct Elided {
  std::string whole;
  std::string* shown;
};

/// Finds the texts that differ but are shown alike, and shows where they start to differ.
void tell_apart(std::span<Elided> texts, std::size_t width, Keep keep, std::size_t shared = 0) {
  std::ranges::sort(texts, {},
                    [](const Elided& text) { return std::tie(*text.shown, text.whole); });
  for (auto first = texts.begin(), end = first; first != texts.end(); first = end) {
    while (end != texts.end() && *end->shown == *first->shown) ++end;
    const std::string &lowest = first->whole, &highest = end[-1].whole;
    const std::size_t place = std::ranges::mismatch(lowest, highest).in1 - lowest.begin();
    if (lowest == highest || place < shared) continue;
    const std::span alike(first, end);
    for (const Elided& text : alike) *text.shown = shown_from(text.whole, place, width, keep);
    tell_apart(alike, width, keep, place + 1);
  }
}

}  // namespace

void elide(std::span<std::string> texts, std::size_t width, Keep keep) {
  std::vector<Elided> too_wide;
  for (std::string& text : texts) {
    if (display_width(text) <= width) continue;
    too_wide.push_back({normalized(text), &text});
    text = shortened(too_wide.back().whole, width, keep);
  }
  tell_apart(too_wide, width, keep);
}

}  // namespace coverseek
