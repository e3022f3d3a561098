#include "chroma/beats.hpp"

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "base/npy.hpp"
#include "base/output_file.hpp"
#include "coverseek/limits.hpp"
#include "coverseek/track.hpp"

namespace coverseek {

void check_times(std::span<const double> times, std::string_view name) {
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (!std::isfinite(times[i])) fail("{} holds {} at index {}", name, times[i], i);
    if (i > 0 && times[i] < times[i - 1]) fail("{} runs backwards at index {}", name, i);
  }
}

void check_beat_count(std::size_t beats) {
  if (beats > limits::beats) fail("has {} beats, and the limit is {}", beats, limits::beats);
}

Matrix<double> average_over_beats(MatrixView<const double> steps, std::span<const double> starts,
                                  std::span<const double> beats) {
  Matrix<double> means(beats.size(), steps.columns());
  std::size_t step = 0;
  const auto add = [&](std::span<double> mean, double share) {
    for (std::size_t i = 0; i < mean.size(); ++i) mean[i] += share * steps[step][i];
  };
  for (std::size_t beat = 0; beat < beats.size(); ++beat) {
    while (step + 1 < starts.size() && starts[step + 1] <= beats[beat]) ++step;
    const double end = beats[std::min(beat + 1, beats.size() - 1)];
    const double duration = end - beats[beat];
    double time = beats[beat];
    for (; step + 1 < starts.size() && starts[step + 1] < end; time = starts[++step]) {
      add(means[beat], (starts[step + 1] - time) / duration);
    }
    add(means[beat], duration > 0 ? (end - time) / duration : 1);
  }
  return means;
}

Track track_from_frames(MatrixView<const double> frames, double rate, std::vector<double> beats) {
  std::vector<double> starts(frames.rows());
  for (std::size_t i = 0; i < starts.size(); ++i) starts[i] = (static_cast<double>(i) - 0.5) / rate;
  Track track{.times = {beats.begin(), beats.end()}};
  beats.push_back(2 * beats.back() - beats[beats.size() - 2]);
  track.chroma =
      to_beats(average_over_beats(frames, starts, beats).view().slice(0, track.times.size()));
  return track;
}

std::vector<Beat> to_beats(MatrixView<const double> chroma) {
  if (chroma.columns() != pitch_classes) fail("chroma has {} bins, not 12", chroma.columns());
  if (chroma.rows() == 0) fail("has no beats");
  check_beat_count(chroma.rows());
  std::vector<Beat> beats(chroma.rows());
  bool silent = true;
  for (std::size_t n = 0; n < beats.size(); ++n) {
    double peak = 0;
    for (const double bin : chroma[n]) {
      if (!std::isfinite(bin)) fail("the chroma of beat {} is not finite ({})", n, bin);
      if (bin < 0) fail("the chroma of beat {} is negative ({})", n, bin);
      peak = std::max(peak, bin);
    }
    if (peak == 0) continue;
    silent = false;
    for (std::size_t i = 0; i < pitch_classes; ++i) {
      beats[n][i] = static_cast<std::uint16_t>(std::lrint(chroma[n][i] / peak * beat_peak));
    }
  }
  if (silent) fail("is silent");
  return beats;
}

Matrix<float> to_matrix(Chroma chroma) {
  Matrix<float> matrix(chroma.size(), pitch_classes);
  for (std::size_t n = 0; n < chroma.size(); ++n) {
    std::ranges::transform(chroma[n], matrix[n].begin(), [](float bin) { return bin / beat_peak; });
  }
  return matrix;
}

Track track_from_chroma(MatrixView<const double> chroma, std::span<const double> times) {
  if (!times.empty() && times.size() != chroma.rows())
    fail<UsageError>("there are {} times for {} beats", times.size(), chroma.rows());
  Track track{.front_end = "npy", .chroma = to_beats(chroma)};
  if (!std::ranges::all_of(times, [](double time) { return std::isnan(time); }))
    check_times(times, "times");
  track.times.assign(times.begin(), times.end());
  track.times.resize(track.chroma.size(), NAN);
  return track;
}

void write_chroma(Chroma chroma, const std::filesystem::path& path) {
  write_output(path, OutputKind::chroma, [&](const Writer& write) {
    write(bytes_of(npy_header("<f4", std::array{chroma.size(), pitch_classes})));
    write(bytes_of(to_matrix(chroma).values()));
  });
}

}  // namespace coverseek
