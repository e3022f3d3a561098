#pragma once

#include <cstddef>

/// Input past one of these is refused before any memory is taken for it.
namespace coverseek::limits {

inline constexpr std::size_t beats = 50'000;          ///< in a track
inline constexpr std::size_t audio_hours = 6;         ///< in a file
inline constexpr std::size_t midi_mebibytes = 16;     ///< in a file
inline constexpr std::size_t window = 512;            ///< beats in a window
inline constexpr std::size_t dimensions = 16'384;     ///< in a vector, at any stage
inline constexpr std::size_t segments = 4096;         ///< imported vectors for one track
inline constexpr std::size_t tracks = 2'000'000'000;  ///< ever added to one catalog

}  // namespace coverseek::limits
