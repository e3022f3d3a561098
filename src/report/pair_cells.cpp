#include "report/pair_cells.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "coverseek/text.hpp"
#include "report/landmarks.hpp"
#include "report/markup.hpp"

namespace coverseek {
namespace {

/// One track's bar, and the stretch of it that corresponds.
struct TrackBar {
  Extent shown;
  Extent tied;
  bool is_open;  // the track goes on past the bar's end, for all that is known

  TrackBar(const std::optional<Stretch>& whole, const Stretch& stretch)
      : tied(Extent::of(stretch)), is_open(!whole) {
    constexpr double open_margin = 1.15;
    shown = whole ? Extent::of(*whole) : Extent{0, open_margin * tied.to, tied.timed};
    shown.to = std::max(shown.to, tied.to);
  }

  [[nodiscard]] double left() const { return shown.percent(tied.from); }
  [[nodiscard]] double right() const { return shown.percent(tied.to); }

  [[nodiscard]] std::string html(std::string_view letter, const std::vector<double>& marks) const {
    return fmt::format(
        "<div class='bar {}{}' data-shown='{:.2f} {:.2f}' data-tied='{:.2f}' "
        "style='--left:{:.1f}%;--right:{:.1f}%'></div>",
        letter, is_open ? " open" : "", shown.from, shown.to, fmt::join(marks, " "), left(),
        right());
  }
};

}  // namespace

Extent Extent::of(const Stretch& stretch) {
  if (std::isfinite(stretch.start + stretch.end)) return {stretch.start, stretch.end, true};
  return {static_cast<double>(stretch.first_beat), static_cast<double>(stretch.end_beat), false};
}

double Extent::percent(double place) const {
  return to > from ? std::clamp(100 * (place - from) / (to - from), 0.0, 100.0) : 0;
}

std::string play_button(const Playable& track, std::string_view letter,
                        const std::optional<Stretch>& stretch) {
  const std::string label =
      fmt::format("<b>{}</b> {}", letter, stretch ? stretch_text(*stretch) : "from the start");
  if (track.url.empty()) {
    return fmt::format("<span class='silent {}'>{}<small>{}</small></span>", letter,
                       stretch ? label : "", track.silence);
  }
  const double start = stretch && std::isfinite(stretch->start) ? stretch->start : 0;
  return fmt::format(
      "<button class='play {}' title='{}' data-url='{}' data-start='{:.2f}'>{}</button>", letter,
      escaped(track.name), track.url, start, label);
}

std::string pair_cells(const Playable& a, const Playable& b, const Alignment& alignment,
                       const Runtime& runtime, const std::optional<Stretch>& part) {
  const bool is_chance = alignment.verdict == Verdict::none;
  const std::string_view verdict = to_string(alignment.verdict);
  const std::string cells = fmt::format(
      "<td class='verdict'><span class='{0}' title='{1}'>{0}</span><td>{2:.1f}<td>{3}<td>{4}",
      verdict, verdict_text(alignment.verdict), alignment.score,
      is_chance ? "" : key_text(alignment.transpose),
      is_chance ? "" : fmt::format("{:.2f}", alignment.tempo_ratio));
  if (alignment.a.end_beat == alignment.a.first_beat)
    return cells + "<td class='pair'><small>Nothing in them aligns.</small>";

  const TrackBar upper(part ? part : a.whole(), alignment.a);
  const TrackBar lower(b.whole(), alignment.b);
  const bool can_switch = !a.url.empty() && !b.url.empty() && upper.tied.timed && lower.tied.timed;
  const auto marks = can_switch ? landmarks(a.track, b.track, alignment, runtime)
                                : std::array<std::vector<double>, 2>();
  return fmt::format(
      "{}<td class='pair'><div class='{}'>{}{}{}{}<div class='tie' "
      "style='clip-path:polygon({:.1f}% 0,{:.1f}% 0,{:.1f}% 100%,{:.1f}% 100%)'></div>{}</div>",
      cells, verdict, play_button(a, "A", part.value_or(alignment.a)),
      play_button(b, "B", alignment.b), upper.html("A", marks[0]), lower.html("B", marks[1]),
      upper.left(), upper.right(), lower.right(), lower.left(),
      can_switch ? "<button class='switch' title='Switch between A and B'>⇄</button>" : "");
}

}  // namespace coverseek
