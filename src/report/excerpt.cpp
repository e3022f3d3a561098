#include "report/excerpt.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "coverseek/text.hpp"

namespace coverseek {
namespace {

/// With more, a pixel would span too many beats to show a match.
constexpr std::size_t most_shown_beats = 3 * longest_sequence / 2;
constexpr double most_ticks = 8;

bool has_times(const Track& track) {
  const auto is_time = [](float time) { return time >= 0 && time < 1e7; };
  return track.times.size() == track.chroma.size() && std::ranges::all_of(track.times, is_time) &&
         std::ranges::is_sorted(track.times) && track.times.front() < track.times.back();
}

/// 1 if this side matched at half tempo, where a path never steps by one beat.
std::size_t tempo_view_on(const Comparison& comparison, std::size_t side) {
  const auto& path = comparison.path;
  const auto is_single = [&](const auto& from, const auto& to) {
    return to[side] == from[side] + 1;
  };
  return path.size() > 1 && std::ranges::adjacent_find(path, is_single) == path.end() ? 1 : 0;
}

}  // namespace

long tick_step(double span, bool timed) {
  const auto steps = timed ? std::array{1, 2, 5, 10, 15, 30, 60, 120, 300, 600}
                           : std::array{1, 2, 5, 10, 20, 25, 50, 100, 200, 250};
  for (const int step : steps) {
    if (step * most_ticks >= span) return step;
  }
  return steps.back() * std::lround(std::ceil(span / most_ticks / steps.back()));
}

Excerpt::Excerpt(const Track& track, const Comparison& comparison, std::size_t side)
    : track_(track),
      match_(side == 0 ? comparison.alignment.a : comparison.alignment.b),
      view_(tempo_view_on(comparison, side)),
      size_(std::min(track.chroma.size(), most_shown_beats)) {
  const std::size_t beats = track.chroma.size();
  if (beats == 0) fail("{}: has no beats", track.id);
  if (match_.end_beat > beats) fail<UsageError>("{}: the comparison is of another track", track.id);
  const std::size_t middle = (match_.first_beat + match_.end_beat) / 2;
  first_ = std::min(middle - std::min(middle, size_ / 2), beats - size_);
  timed_ = has_times(track);
}

std::vector<Harmony> Excerpt::harmonies() const {
  // At half tempo, the beats are paired as they were on the path.
  const std::size_t skipped = (match_.first_beat - first_) & view_;
  const std::vector<Harmony> record = record_of(chroma().subspan(skipped));
  const Sequence beats = Record{record}.beats();
  if (Record{record}.header().statistics[0].sounding == 0) return {};
  return view_ > 0 ? at_half_tempo(beats) : std::vector(beats.begin(), beats.end());
}

double Excerpt::place(std::size_t beat) const {
  return (static_cast<double>(beat) - static_cast<double>(first_)) / static_cast<double>(size_);
}

std::vector<Excerpt::Tick> Excerpt::ticks() const {
  const auto& times = track_.times;
  const std::size_t last = first_ + size_ - 1;
  const double low = timed_ ? std::floor(times[first_]) : static_cast<double>(first_);
  const double high = timed_ ? times[last] : static_cast<double>(last);
  const long step = tick_step(high - low, timed_);
  std::vector<Tick> ticks;
  for (long tick = std::lround(std::ceil(low / step)) * step; tick <= high; tick += step) {
    const double at =
        place(timed_ ? std::ranges::lower_bound(times, tick, std::less()) - times.begin() : tick);
    if (at < 0 || (!ticks.empty() && at - ticks.back().place < 0.6 / most_ticks)) continue;
    ticks.push_back({at, timed_ ? duration_text(tick) : std::to_string(tick)});
  }
  return ticks;
}

std::string Excerpt::caption() const {
  const std::string whole =
      timed_ ? duration_text(track_.times.back()) : counted(track_.chroma.size(), "beat");
  return fmt::format("{}{}", match_.end_beat == 0 ? whole : stretch_text(match_) + " of " + whole,
                     size_ < track_.chroma.size() ? ", shown in part" : "");
}

}  // namespace coverseek
