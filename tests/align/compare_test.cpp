#include "align/harmony.hpp"
#include "chroma/tempo_views.hpp"
#include "support/fixtures.hpp"
#include "support/property.hpp"
#include "support/songs.hpp"

namespace coverseek {
namespace {

Alignment aligned(const Track& a, const Track& b) { return compare(a, b).alignment; }

/// A chord of its own on each beat, so that an excerpt fits in one place only.
std::vector<Beat> through_composed(std::size_t beats, std::uint64_t seed) {
  Random random(seed);
  std::vector<Beat> chroma(beats);
  for (Beat& beat : chroma) {
    for (int note = 0; note < 3; ++note) beat[random.below(12)] = 65535;
  }
  return chroma;
}

/// With a little noise, as sound has and a score has not.
std::vector<Beat> recorded(std::vector<Beat> chroma) {
  Random random(0);
  for (Beat& beat : chroma) {
    for (std::uint16_t& bin : beat) bin |= random.below(512);
  }
  return chroma;
}

TEST(Compare, AnExcerptIsPlacedInAnyKeyAndAtAnySpeed) {
  const Track song = timed(through_composed(500, 1));
  check_property(25, [&] {
    const std::size_t first = any_between(0, 400);
    const std::size_t beats = any_between(50, 100);
    const std::size_t key = any_between(0, 11);
    const Alignment found =
        aligned(song, timed(transposed(Chroma(song.chroma).subspan(first, beats), key), 0.4F));
    RC_ASSERT(found.verdict == Verdict::copy);
    RC_ASSERT(found.transpose == int(key));
    RC_ASSERT(std::abs(found.tempo_ratio - 1.25) < 0.03);
    RC_ASSERT(std::abs(found.a.start - 0.5 * double(first)) <= 1);
    RC_ASSERT(std::abs(found.a.end - 0.5 * double(first + beats)) <= 1);
  });
}

TEST(Compare, BeatsTwiceAsFastOrAsSlowStillMatch) {
  const Track song = performance(1);
  for (const Track& other :
       {timed(at_half_tempo(song.chroma), 1), timed(at_double_tempo(song.chroma), 0.25F)}) {
    const Alignment found = aligned(song, other);
    EXPECT_NE(found.verdict, Verdict::none);
    EXPECT_NEAR(found.tempo_ratio, 1, 0.02);
    EXPECT_GT(found.a.end_beat - found.a.first_beat, 0.9 * double(song.chroma.size()));
  }
}

TEST(Compare, CoversPassAndOtherSongsDoNotEitherWayRound) {
  std::size_t covers = 0;
  std::size_t false_alarms = 0;
  for (std::size_t song = 0; song < 60; ++song) {
    const Alignment there = aligned(performance(song), performance(song, 1));
    const Alignment back = aligned(performance(song, 1), performance(song));
    EXPECT_NEAR(there.score, back.score, 0.05);
    covers += there.is_cover() && (there.transpose + back.transpose) % 12 == 0;
    false_alarms += aligned(performance(song), performance(song + 100)).is_cover();
  }
  EXPECT_GE(covers, 45);
  EXPECT_LE(false_alarms, 2);
}

TEST(Compare, SilenceNoiseAndADroneMatchNotEvenThemselves) {
  Random random(3);
  std::vector<Beat> noise(300);
  std::vector<Beat> drone(300, Beat{65535, 0, 0, 0, 9000, 0, 0, 30000});
  for (std::size_t n = 0; n < 300; ++n) {
    for (auto& bin : noise[n]) bin = static_cast<std::uint16_t>(random.between(45000, 65535));
    drone[n][7] += n % 8 * 500;
  }
  for (const auto& chroma :
       {std::vector<Beat>(300), std::vector<Beat>(), noise, drone, through_composed(5, 1)}) {
    EXPECT_EQ(aligned(timed(chroma), timed(chroma)).score, 0);
    EXPECT_EQ(aligned(performance(1), timed(chroma)).verdict, Verdict::none);
  }
}

TEST(Compare, SharedSilenceChangesNothing) {
  const std::vector<Beat> silence(901);
  const auto padded = [&](const Track& track) {
    return timed(joined({silence, track.chroma, silence}));
  };
  for (const Track& other : {performance(1, 1), performance(2)}) {
    const Alignment plain = aligned(performance(1), other);
    const Alignment found = aligned(padded(performance(1)), padded(other));
    EXPECT_EQ(found.score, plain.score);
    EXPECT_EQ(found.b.first_beat, plain.b.first_beat + silence.size());
  }
  const auto interrupted = [&](std::size_t song) {
    return timed(joined(
        {performance(song).chroma, Chroma(silence).first(200), performance(song + 1).chroma}));
  };
  EXPECT_FALSE(aligned(interrupted(10), interrupted(20)).is_cover());
}

TEST(Compare, TwoScoresThatShareMostNotesAreNoCopies) {
  const std::vector<Beat> chords = through_composed(300, 1);
  const auto arranged = [&](std::uint64_t arranger) {
    Random random(arranger);
    std::vector<Beat> beats = chords;
    for (Beat& beat : beats) beat[random.below(12)] |= 20000;
    return timed(beats);
  };
  EXPECT_EQ(aligned(arranged(2), arranged(3)).verdict, Verdict::cover);
  EXPECT_EQ(aligned(arranged(2), arranged(2)).verdict, Verdict::copy);
}

TEST(Compare, ASongIsFoundInsideALongRecording) {
  const Track song = timed(through_composed(300, 1));
  const Track set =
      timed(joined({through_composed(4000, 2), song.chroma, through_composed(3000, 3)}));
  EXPECT_NEAR(aligned(song, set).b.start, 2000, 50);
  EXPECT_NEAR(aligned(set, song).a.end, 2150, 50);
  EXPECT_EQ(aligned(set, timed(through_composed(5000, 4))).verdict, Verdict::none);
}

TEST(Compare, ALongRecordingMatchesItsCopyFromEndToEnd) {
  const Track whole = timed(joined({recorded(through_composed(12'000, 1)), std::vector<Beat>(150),
                                    recorded(through_composed(9'450, 2))}));
  for (const Track& other : {whole, timed(at_half_tempo(whole.chroma), 1)}) {
    const Alignment found = aligned(whole, other);
    EXPECT_EQ(found.verdict, Verdict::copy);
    EXPECT_LE(found.a.start + found.b.start, 2);
    EXPECT_NEAR(found.a.end + found.b.end, 2 * 3 * 3600, 2);
  }
}

TEST(Compare, AMatchStopsWhereTheSharedPartDoes) {
  check_property(10, [] {
    const auto shared = through_composed(any_between(100, 1500), 1);
    const std::size_t before = any_between(0, 700);
    const Alignment found =
        aligned(timed(joined({through_composed(before, 2), shared, through_composed(300, 3)})),
                timed(joined({through_composed(40, 4), shared, through_composed(500, 5)})));
    RC_ASSERT(std::abs(found.a.start - 0.5 * double(before)) <= 2);
    RC_ASSERT(std::abs(found.a.end - 0.5 * double(before + shared.size())) <= 2);
  });
}

TEST(Compare, AJingleDoesNotMakeTwoSongsOne) {
  const auto jingle = through_composed(48, 9);
  const Alignment found = aligned(timed(joined({jingle, through_composed(300, 1)})),
                                  timed(joined({jingle, through_composed(300, 2)})));
  EXPECT_EQ(found.verdict, Verdict::possible);
  EXPECT_FALSE(found.is_cover());
  EXPECT_NEAR(found.a.end, 24, 2);
}

TEST(Compare, LoopsOfAnyPeriodAreNotCoversOfEachOther) {
  std::size_t told = 0;
  for (const std::size_t period : {4, 8, 12, 16, 32, 48, 64, 128}) {
    const auto loop = [&](std::size_t song) {
      return timed(looped(Chroma(performance(song).chroma).subspan(16, period), 480));
    };
    for (std::size_t song = 0; song < 12; ++song)
      told += aligned(loop(song), loop(song + 50)).is_cover();
  }
  EXPECT_LE(told, 1);
}

/// Random triads that are each held for `hold` beats and repeat after `period`, under noise.
Track block_chords(std::size_t hold, std::size_t period, double noise, std::uint64_t seed) {
  Random random(seed);
  std::vector<std::size_t> chords(period / hold);
  for (std::size_t& chord : chords) chord = random.below(24);
  std::vector<Beat> beats(400);
  for (std::size_t n = 0; n < beats.size(); ++n) {
    const std::size_t chord = chords[n % period / hold];
    for (auto& bin : beats[n])
      bin = static_cast<std::uint16_t>(random.between(0, noise * beat_peak / 2));
    for (const std::size_t note : {std::size_t{0}, 3 + chord / 12, std::size_t{7}})
      beats[n][(chord + note) % pitch_classes] += static_cast<std::uint16_t>(beat_peak / 2);
  }
  return timed(beats);
}

TEST(Compare, BlockChordsAndNoisyLoopsAreCoversOnlyOfTheirOwn) {
  for (const auto& [hold, period, noise] : {std::tuple(2, 400, 0.05), std::tuple(4, 64, 1.0)}) {
    std::size_t told = 0;
    for (std::uint64_t seed = 0; seed < 30; ++seed) {
      const Track song = block_chords(hold, period, noise, seed);
      told += aligned(song, block_chords(hold, period, noise, seed + 100)).is_cover();
      EXPECT_TRUE(aligned(song, block_chords(hold, period, noise / 2, seed)).is_cover());
    }
    EXPECT_LE(told, 2) << period;
  }
}

TEST(Compare, ACopyKeepsTimeAndAnotherPerformanceDoesNot) {
  const Track song = timed(through_composed(400, 1));
  EXPECT_EQ(aligned(song, timed(transposed(song.chroma, 5), 0.37F)).verdict, Verdict::copy);
  Track live = song;
  for (std::size_t n = 0; n < 400; ++n) live.times[n] += 2 * std::sin(static_cast<float>(n) / 30);
  EXPECT_EQ(aligned(song, live).verdict, Verdict::cover);
}

TEST(Compare, WithoutTimesTheTempoIsByBeats) {
  Track song = performance(1);
  song.times.clear();
  const Alignment found = aligned(song, timed(at_half_tempo(song.chroma)));
  EXPECT_TRUE(std::isnan(found.a.start));
  EXPECT_NEAR(found.tempo_ratio, 2, 0.05);
}

TEST(Sections, CoverEveryBeatTwiceOverAndFitTheKernels) {
  const std::vector<Beat> beats = through_composed(9000, 1);
  check_property(50, [&] {
    const Chroma chroma = Chroma(beats).first(any_between(1, beats.size()));
    const std::vector<Chroma> parts = sections(chroma);
    RC_ASSERT(parts.front().data() == chroma.data());
    RC_ASSERT(&parts.back().back() == &chroma.back());
    for (std::size_t i = 0; i < parts.size(); ++i) {
      RC_ASSERT(parts[i].size() <= longest_sequence);
      RC_ASSERT(i == 0 ||
                2 * std::size_t(parts[i].data() - parts[i - 1].data()) <= parts[i].size());
    }
  });
}

}  // namespace
}  // namespace coverseek
