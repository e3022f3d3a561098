#pragma once

// From the pairs of tracks that match to the works and the recordings that they make.

#include <cstdint>
#include <span>
#include <vector>

#include "coverseek/compare.hpp"

namespace coverseek {

/// Two tracks that align better than chance would have it.
struct TrackPair {
  enum class Strength : std::uint8_t {
    support,  ///< too weak to join them, but it backs up another pair
    link,
    whole,  ///< far past doubt, and over most of both tracks
    copy,
  };

  std::uint32_t a = 0;
  std::uint32_t b = 0;
  Strength strength = Strength::support;
  Alignment alignment;
};

struct Partition {
  /// For each track, the lowest-numbered one of its recording, and of its work.
  std::vector<std::uint32_t> recordings;
  std::vector<std::uint32_t> works;
  std::vector<std::size_t> joins;  ///< the pairs that joined two works into one
};

/// Copies are always joined. Any other link joins two works only if it is whole, or if each work
/// of several recordings has at least two that match the other work. So a medley or a chance match
/// does not chain two songs together.
Partition partition(std::size_t tracks, std::span<const TrackPair> pairs);

}  // namespace coverseek
