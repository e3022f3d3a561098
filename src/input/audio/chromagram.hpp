#pragma once

#include <array>
#include <complex>
#include <deque>
#include <span>
#include <vector>

#include "coverseek/track.hpp"
#include "input/audio/decoder.hpp"

namespace coverseek::audio {

inline constexpr std::size_t chroma_frame = 2048;  // 256 ms
inline constexpr std::size_t chroma_hop = 400;
inline constexpr double chroma_rate = double{sample_rate} / chroma_hop;

/// Chroma from the peaks of each frame's spectrum, in proportion to the frame's loudness. The peaks
/// are kept at a third of a semitone until the recording's tuning is known.
class Chromagram {
 public:
  Chromagram();

  /// The next frame's spectrum.
  void add(std::span<const float> powers);

  /// Frames × 12, from C, at the recording's own tuning. Frames far below its usual level are zero.
  [[nodiscard]] Matrix<double> chroma() const;

 private:
  static constexpr std::size_t steps = 3;  // in a semitone
  using Profile = std::array<float, steps * pitch_classes>;

  /// In semitones above A = 440 Hz, at each frame.
  [[nodiscard]] std::vector<float> tuning() const;

  std::vector<float> weights_;  // of each bin
  std::deque<Profile> profiles_;
};

}  // namespace coverseek::audio
