#pragma once

// Some tracks, such as a plain blues, match a little with very many others. So a pair is evidence
// of a shared work only as far as it stands out from its two tracks' matches with other works,
// which are their *backgrounds*.

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace coverseek {

/// Two tracks that were aligned.
struct Encounter {
  std::uint32_t a;
  std::uint32_t b;
  double score;
  double distance;  ///< the network's

  /// How alike they are, by both measures. It is about -5 for unrelated tracks.
  [[nodiscard]] double merit() const { return score - 8 * distance; }
};

class Backgrounds {
 public:
  explicit Backgrounds(std::size_t tracks) : best_(tracks), levels_(tracks) {}

  void add(const Encounter& pair);

  /// Measures each track's background, leaving out the tracks of its own work so far. `works` has
  /// a number for each track.
  void measure(std::span<const std::uint32_t> works);

  /// By how much the pair's merit exceeds that of a typical track's background, less what either
  /// track's own does. It is on the scale of scores, and means the same in a catalog of any size.
  [[nodiscard]] double evidence(const Encounter& pair) const;

 private:
  /// No background is lower than this, since a small catalog has too few tracks to measure one.
  static constexpr float least_level = -4.5;

  struct Match {
    float merit = least_level;
    std::uint32_t track = UINT32_MAX;
  };

  std::vector<std::array<Match, 32>> best_;  // for each track, the best first
  std::vector<float> levels_;
  double typical_ = least_level;
};

}  // namespace coverseek
