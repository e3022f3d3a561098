#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numbers>

#include "coverseek/files.hpp"
#include "input/audio/beat_tracker.hpp"
#include "input/audio/chromagram.hpp"
#include "input/audio/front_end.hpp"
#include "input/audio/onsets.hpp"
#include "input/audio/spectrogram.hpp"
#include "input/audio/tempo.hpp"

namespace coverseek::audio {
namespace {

std::vector<float> tone(double hertz, std::size_t samples) {
  std::vector<float> values(samples);
  for (std::size_t i = 0; i < samples; ++i) {
    values[i] = static_cast<float>(
        std::sin(2 * std::numbers::pi * hertz * static_cast<double>(i) / sample_rate));
  }
  return values;
}

std::ptrdiff_t strongest(const auto& values) {
  return std::ranges::max_element(values) - values.begin();
}

TEST(Audio, AToneIsOneBinHoweverItsSamplesArrive) {
  const std::vector<float> samples = tone(sample_rate * 5.0 / 64, 320);
  const auto frames = [&](std::size_t piece) {
    std::vector<std::vector<float>> all;
    Spectrogram spectrogram(64, 16,
                            [&](auto powers) { all.emplace_back(powers.begin(), powers.end()); });
    for (std::size_t i = 0; i < samples.size(); i += piece)
      spectrogram.push(std::span(samples).subspan(i, piece));
    spectrogram.finish();
    return all;
  };
  ASSERT_EQ(frames(320).size(), 21);
  EXPECT_EQ(strongest(frames(320)[10]), 5);
  EXPECT_EQ(frames(5), frames(320));
}

TEST(Audio, AToneIsOnePitchClassAtAnyTuning) {
  for (int semitones = 0; semitones < 24; ++semitones) {
    for (const double detuning : {-0.4, 0.0, 0.4}) {
      Chromagram chromagram;
      Spectrogram(chroma_frame, chroma_hop, [&](auto powers) {
        chromagram.add(powers);
      }).push(tone(220 * std::exp2((semitones + detuning) / 12), sample_rate));
      const Matrix<double> frames = chromagram.chroma();
      const auto middle = frames[frames.rows() / 2];
      const int pitch = (9 + semitones) % 12;  // 220 Hz is an A
      EXPECT_EQ(strongest(middle), pitch);
      EXPECT_LT(middle[(pitch + 1) % 12] + middle[(pitch + 11) % 12], 0.3 * middle[pitch]);
    }
  }
}

TEST(Audio, ClicksAreBeatsAtTheirOwnTempo) {
  for (const double tempo : {80, 100, 120, 140, 160}) {
    const double period = 60 / tempo;
    std::vector<float> samples(std::size_t{20} * sample_rate);
    for (std::size_t i = 0; i < samples.size(); i += std::lround(period * sample_rate))
      samples[i] = 1;
    OnsetEnvelope onsets;
    Spectrogram(onset_frame, onset_hop, [&](auto powers) { onsets.add(powers); }).push(samples);
    const std::vector<float> strengths = onsets.strengths();
    const auto beats = track_beats(strengths, beat_periods(strengths));
    EXPECT_NEAR(static_cast<double>(beats.size()), 20 / period, 1.5) << tempo;
    for (const std::size_t beat : beats) {
      EXPECT_NEAR(std::remainder(static_cast<double>(beat) / onset_rate, period), 0, 0.04) << tempo;
    }
  }
}

TEST(Audio, BeatsStillFindTheOnsetsAfterSixHours) {
  std::vector<float> strengths(static_cast<std::size_t>(6 * 3600 * onset_rate));
  std::vector<std::size_t> onsets;
  for (std::size_t frame = 0; frame < strengths.size(); frame += 59 + onsets.size() % 3) {
    strengths[frame] = 5;
    onsets.push_back(frame);
  }
  EXPECT_TRUE(track_beats(strengths, std::vector<float>(strengths.size(), 60)) == onsets);
}

TEST(Audio, EveryTagReachesTheTrack) {
  if (std::system("ffmpeg -version >/dev/null") != 0) GTEST_SKIP() << "needs the ffmpeg command";
  const TemporaryFolder folder;
  // Each file, and the key under which the ffmpeg command writes its ISRC, if it can.
  const std::pair<std::string, std::string> files[] = {
      {"a.mp3", "TSRC"}, {"a.aiff", "TSRC"},   {"a.flac", "ISRC"},
      {"a.ogg", "ISRC"}, {"a.opus", "ISRC"},   {"a.wv", "ISRC"},
      {"a.mka", "ISRC"}, {"a.wma", "WM/ISRC"}, {"a.m4a", ""}};
  std::string command = "ffmpeg -nostdin -v error -f lavfi -i sine=440:2:d=6";
  for (const auto& [name, isrc_key] : files) {
    command +=
        " -metadata title=Jóga -metadata artist=ビョーク -metadata album=Début -metadata "
        "composer=Sjón";
    if (!isrc_key.empty()) command += fmt::format(" -metadata {}=GBAYE6500521", isrc_key);
    if (name == "a.aiff") command += " -write_id3v2 1";
    command += fmt::format(" '{}'", (folder.path() / name).string());
  }
  ASSERT_EQ(std::system(command.c_str()), 0);
  for (const auto& [name, isrc_key] : files) {
    SCOPED_TRACE(name);
    const Track track =
        read_audio(folder.path() / name, [](const std::string& note) { ADD_FAILURE() << note; });
    EXPECT_EQ(track.title, "Jóga");
    EXPECT_EQ(track.artist, "ビョーク");
    EXPECT_EQ(track.album, "Début");
    EXPECT_EQ(track.composer, "Sjón");
    EXPECT_EQ(track.isrc, isrc_key.empty() ? "" : "GBAYE6500521");
  }
}

}  // namespace
}  // namespace coverseek::audio
