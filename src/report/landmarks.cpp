#include "report/landmarks.hpp"

#include <algorithm>
#include <cmath>

namespace coverseek {
namespace {

/// Has no beats unless `stretch` fits the track, whose file may have changed since it was aligned.
Track part_of(const Track& track, const Stretch& stretch) {
  const std::size_t first = stretch.first_beat, end = stretch.end_beat;
  const bool fits =
      first < end && end <= track.times.size() && std::abs(track.times[first] - stretch.start) < 1;
  if (!fits) return {};
  const auto cut = [&](const auto& all) {
    return std::vector(all.begin() + first, all.begin() + end);
  };
  return {.chroma = cut(track.chroma), .times = cut(track.times)};
}

/// Results keep no path, so the two stretches are aligned again.
std::vector<std::array<double, 2>> path_in_seconds(const Track& a, const Track& b,
                                                   const Alignment& alignment,
                                                   const Runtime& runtime) {
  if (alignment.verdict == Verdict::none || alignment.verdict == Verdict::copy) return {};
  const Track part_a = part_of(a, alignment.a);
  const Track part_b = part_of(b, alignment.b);
  if (part_a.chroma.empty() || part_b.chroma.empty()) return {};
  const Comparison again = compare(part_a, part_b, runtime);
  // A short path may join a chorus to another repeat of it.
  const Stretch& found = again.alignment.a;
  if (again.alignment.transpose != alignment.transpose ||
      2 * (found.end_beat - found.first_beat) < part_a.chroma.size())
    return {};
  std::vector<std::array<double, 2>> seconds;
  for (const auto [i, j] : again.path) seconds.push_back({part_a.times[i], part_b.times[j]});
  return seconds;
}

}  // namespace

std::array<std::vector<double>, 2> landmarks(const Track& a, const Track& b,
                                             const Alignment& alignment, const Runtime& runtime) {
  constexpr double spacing = 3;  // seconds, at the least
  std::vector<double> in_a{alignment.a.start};
  std::vector<double> in_b{alignment.b.start};
  for (const auto [x, y] : path_in_seconds(a, b, alignment, runtime)) {
    if (std::min({x - in_a.back(), y - in_b.back(), alignment.a.end - x, alignment.b.end - y}) <
        spacing)
      continue;
    in_a.push_back(x);
    in_b.push_back(y);
  }
  in_a.push_back(alignment.a.end);
  in_b.push_back(alignment.b.end);
  return {in_a, in_b};
}

}  // namespace coverseek
