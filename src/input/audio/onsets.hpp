#pragma once

#include <array>
#include <span>
#include <vector>

#include "input/audio/decoder.hpp"

namespace coverseek::audio {

inline constexpr std::size_t onset_frame = 256;  // 32 ms
inline constexpr std::size_t onset_hop = 64;
inline constexpr double onset_rate = double{sample_rate} / onset_hop;

/// The strength of onsets over time: the sum of the rises in level of 40 mel bands (Ellis, 2007).
/// It does not depend on how loud the recording is.
class OnsetEnvelope {
 public:
  OnsetEnvelope();

  /// The next frame's spectrum.
  void add(std::span<const float> powers);

  /// A value for each frame, smoothed, and scaled to the mean and spread of the seconds around it.
  [[nodiscard]] std::vector<float> strengths() const;

 private:
  static constexpr std::size_t bands = 40;

  /// A bin lies between the centres of bands `lower` − 1 and `lower`, and is shared between them.
  struct Share {
    std::size_t lower;
    float upper_part;
  };

  std::vector<Share> shares_;
  std::array<float, bands> previous_{};
  float loudest_ = 0;
  std::vector<float> rises_;
};

}  // namespace coverseek::audio
