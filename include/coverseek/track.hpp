#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "coverseek/matrix.hpp"

namespace coverseek {

inline constexpr std::size_t pitch_classes = 12;

/// One beat's chroma, from C upwards. Its largest bin is `beat_peak`, unless the beat is silent.
using Beat = std::array<std::uint16_t, pitch_classes>;
inline constexpr float beat_peak = 65535;

/// A track's beat chroma.
using Chroma = std::span<const Beat>;

/// The kinds of chroma in a Da-TACOS file.
enum class Feature : std::uint8_t { hpcp, cens, crema };

std::string_view to_string(Feature feature);
Feature parse_feature(std::string_view name);

struct Track {
  std::string id;
  std::string title;
  std::string artist;
  /// What made the chroma: "audio", "midi", "echo-nest", "da-tacos-hpcp", "npy" and so on. Features
  /// from different front ends are not known to be comparable.
  std::string front_end;
  std::vector<Beat> chroma;
  std::vector<float> times;  ///< when each beat starts, in seconds; NaN where that is unknown
  std::string album;
  std::string composer;
  std::string isrc;  ///< the International Standard Recording Code
};

/// Divides each row of `chroma` (beats × 12) by its largest bin and rounds it to 16 bits.
/// Throws if a value is negative or not finite, if all are zero, or past `limits::beats`.
std::vector<Beat> to_beats(MatrixView<const double> chroma);

/// A track of `to_beats(chroma)`, with the front end "npy". `times` is empty, or has the start of
/// each beat in seconds.
Track track_from_chroma(MatrixView<const double> chroma, std::span<const double> times = {});

/// Beats × 12, in 0..1.
Matrix<float> to_matrix(Chroma chroma);

}  // namespace coverseek
