#include "coverseek/samples.hpp"

#include <fstream>

#include "backend/rows.hpp"
#include "base/fail.hpp"
#include "coverseek/files.hpp"
#include "coverseek/limits.hpp"
#include "input/reader_pool.hpp"

namespace coverseek {
namespace {

constexpr std::uint32_t lowest_rate = 1000;
constexpr std::uint32_t highest_rate = 768'000;

/// The header of a WAV stream of one float32 channel. It states no length, so it can pass 4 GiB.
struct StreamHeader {
  char riff[4] = {'R', 'I', 'F', 'F'};
  std::uint32_t riff_size = UINT32_MAX;
  char wave_format[8] = {'W', 'A', 'V', 'E', 'f', 'm', 't', ' '};
  std::uint32_t format_size = 16;
  std::uint16_t float_format = 3;
  std::uint16_t channels = 1;
  std::uint32_t rate = 0;
  std::uint32_t bytes_per_second = rate * sizeof(float);
  std::uint16_t bytes_per_sample = sizeof(float);
  std::uint16_t bits = 32;
  char data[4] = {'d', 'a', 't', 'a'};
  std::uint32_t data_size = UINT32_MAX;
};

void write_stream_of(std::span<const float> samples, std::uint32_t rate, const std::string& path) {
  std::ofstream file(path, std::ios::binary);
  file << text_in(bytes_of(std::array{StreamHeader{.rate = rate}})) << text_in(bytes_of(samples));
  if (!file.flush()) fail_with_errno(path + ": cannot be written");
}

}  // namespace

Track track_from_samples(std::span<const float> samples, std::uint32_t rate) {
  if (rate < lowest_rate || rate > highest_rate)
    fail<UsageError>("the rate is {} Hz, and the limit is {} to {}", rate, lowest_rate,
                     highest_rate);
  return about("the sound", [&] {
    if (samples.size() > limits::audio_hours * 3600 * rate)
      fail("is longer than the limit of {} hours", limits::audio_hours);
    if (!is_finite(samples)) fail("has samples that are not finite");
    const TemporaryFolder folder;
    const std::string path = folder.path() / "samples.wav";
    write_stream_of(samples, rate, path);
    Track track;
    read_files({&path, 1}, {}, Runtime(), [&](std::size_t, Message&& message) {
      if (!message.text.empty()) fail("{}", message.text);
      if (message.kind == Message::Kind::track) track = std::move(message.track);
    });
    track.id.clear();
    return track;
  });
}

}  // namespace coverseek
