// Generated tracks as sound: a chord of sinusoids and a click for each beat.

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "backend/context.hpp"
#include "base/fail.hpp"
#include "base/file.hpp"
#include "base/random.hpp"
#include "synth/collection.hpp"

namespace coverseek {
namespace {

constexpr std::uint32_t rendering_rate = 8000;
constexpr std::size_t rendered_beats = 240;  // about two minutes

std::vector<std::int16_t> render(const Track& track) {
  const auto beat_samples =
      static_cast<std::size_t>((track.times[1] - track.times[0]) * rendering_rate);
  Random random(beat_samples);
  std::vector<std::int16_t> samples;
  std::vector<double> sound(beat_samples);
  for (const Beat& beat :
       std::span(track.chroma).first(std::min(track.chroma.size(), rendered_beats))) {
    for (std::size_t i = 0; i < sound.size(); ++i) sound[i] = i < 100 ? random.between(-1, 1) : 0;
    for (std::size_t pitch = 0; pitch < pitch_classes; ++pitch) {
      const double hertz = 440 * std::exp2((static_cast<double>(pitch) - 9) / 12);
      const auto step =
          std::polar(0.9997, 2 * std::numbers::pi * hertz / rendering_rate);  // it fades
      std::complex<double> tone = beat[pitch] / beat_peak;
      for (double& sample : sound) sample += (tone *= step).imag();
    }
    for (const double sample : sound) samples.push_back(static_cast<std::int16_t>(2400 * sample));
  }
  return samples;
}

template <class... Numbers>
std::string little_endian(Numbers... numbers) {
  return (std::string(text_in(bytes_of(std::array{numbers}))) + ...);
}

std::string chunk(std::string name, std::string_view content) {
  name.append(little_endian(static_cast<std::uint32_t>(content.size()))).append(content);
  return name.append(content.size() % 2, '\0');
}

std::string wave_file(const Track& track) {
  constexpr std::uint16_t one = 1;  // PCM, and one channel
  return chunk("RIFF",
               fmt::format("WAVE{}{}{}",
                           chunk("fmt ", little_endian(one, one, rendering_rate, 2 * rendering_rate,
                                                       std::uint16_t{2}, std::uint16_t{16})),
                           chunk("LIST", fmt::format("INFO{}{}", chunk("INAM", track.title + '\0'),
                                                     chunk("IART", track.artist + '\0'))),
                           chunk("data", text_in(bytes_of(render(track))))));
}

}  // namespace

Paths synthesize_audio(const std::filesystem::path& folder, const SynthOptions& options,
                       const Runtime& runtime) {
  const Workers& workers = runtime.context().workers();
  const std::vector<Track> tracks = Collection(options).tracks(0, options.tracks, workers);
  Paths paths;
  for (const Track& track : tracks) {
    create_directories(folder / track.title);
    paths.push_back(folder / track.title / (track.artist + ".wav"));
  }
  workers.for_each(tracks.size(), [&](std::size_t i, std::size_t) {
    write_file(paths[i], [&](const Writer& write) { write(bytes_of(wave_file(tracks[i]))); });
  });
  return paths;
}

}  // namespace coverseek
