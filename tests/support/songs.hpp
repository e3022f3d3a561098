#pragma once

#include <fmt/format.h>

#include <algorithm>

#include "synth/collection.hpp"

namespace coverseek {

/// A generated song, as one performer plays it. Its beats are half a second long.
inline Track performance(std::size_t song, std::size_t performer = 0) {
  Random composer(song);
  Random band(song, performer + 1);
  Track track = generate_track(composer, band);
  track.id = fmt::format("{:03}-{}", song, performer);
  track.chroma.resize(std::min<std::size_t>(track.chroma.size(), 400));
  track.times.resize(track.chroma.size());
  for (std::size_t n = 0; n < track.times.size(); ++n)
    track.times[n] = 0.5F * static_cast<float>(n);
  return track;
}

/// A track that has only `chroma`, with beats of this length.
inline Track timed(std::vector<Beat> chroma, float seconds_per_beat = 0.5F) {
  Track track{.id = "query", .front_end = "synth", .chroma = std::move(chroma)};
  for (std::size_t n = 0; n < track.chroma.size(); ++n)
    track.times.push_back(seconds_per_beat * static_cast<float>(n));
  return track;
}

inline std::vector<Beat> transposed(Chroma chroma, std::size_t semitones) {
  std::vector<Beat> beats(chroma.begin(), chroma.end());
  for (Beat& beat : beats)
    std::rotate(beat.rbegin(), beat.rbegin() + static_cast<std::ptrdiff_t>(semitones), beat.rend());
  return beats;
}

inline std::vector<Beat> joined(std::initializer_list<Chroma> parts) {
  std::vector<Beat> beats;
  for (const Chroma part : parts) beats.insert(beats.end(), part.begin(), part.end());
  return beats;
}

}  // namespace coverseek
