#include "search/windows.hpp"
#include "support/fixtures.hpp"
#include "support/songs.hpp"

namespace coverseek {
namespace {

using testing::ElementsAre;

class Scanning : public CatalogTest {
 protected:
  void SetUp() override {
    std::vector<Track> tracks;
    for (std::size_t song = 0; song < 30; ++song) tracks.push_back(performance(song));
    add(tracks);
  }

  /// Appends beats to the recording, and notes where they start.
  void play(Chroma beats) {
    starts.push_back(recording.size());
    recording.insert(recording.end(), beats.begin(), beats.end());
  }
  void pause() { recording.resize(recording.size() + 24); }

  SetList scanned(const System& system = System()) {
    return scan_tracks(catalog, system, std::array{timed(recording)}, {}, runtime)[0];
  }

  static Names ids_of(const SetList& list) {
    Names ids;
    for (const Segment& segment : list.segments)
      ids.push_back(segment.match ? segment.match->id : "?");
    return ids;
  }

  std::vector<Beat> recording;
  std::vector<std::size_t> starts;
};

TEST_F(Scanning, AConcertHasARowForEachPerformanceAndForWhatIsUnknown) {
  for (const std::size_t song : {4, 900, 11, 4}) {
    play(transposed(performance(song).chroma, starts.size()));
    pause();
  }
  const SetList list = scanned();
  ASSERT_THAT(ids_of(list), ElementsAre("004-0", "?", "011-0", "004-0"));
  for (std::size_t i = 0; i < 4; ++i) {
    EXPECT_NEAR(list.segments[i].stretch.start, 0.5 * double(starts[i]), 4);
    EXPECT_NEAR(list.segments[i].stretch.end_beat, (i < 3 ? starts[i + 1] : recording.size()) - 24,
                8);
  }
  EXPECT_EQ(list.segments[3].match.value_or(Match()).alignment.value_or(Alignment()).transpose, 9);
  EXPECT_EQ(list.whole.end_beat, recording.size());
}

TEST_F(Scanning, TheExcerptsOfAMixEndWhereTheNextBegins) {
  const std::size_t songs[] = {3, 17, 8, 8, 21, 5, 12, 1, 25, 14, 9, 28};
  for (const std::size_t song : songs) play(Chroma(performance(song).chroma).subspan(20, 100));
  const SetList list = scanned();
  ASSERT_EQ(list.segments.size(), std::size(songs));
  for (std::size_t i = 0; i < std::size(songs); ++i) {
    EXPECT_EQ(ids_of(list)[i], performance(songs[i]).id);
    EXPECT_NEAR(list.segments[i].stretch.first_beat, starts[i], 16);
    EXPECT_LE(i > 0 ? list.segments[i - 1].stretch.end_beat : 0,
              list.segments[i].stretch.first_beat);
  }

  Searcher(catalog, System(), {}, runtime)
      .search_tracks(std::array{timed(recording)}, {20, true}, [&](const Answer& answer) {
        std::set<std::string> found;
        for (const Match& match : answer.matches) found.insert(match.id);
        const Names listed = ids_of(list);
        EXPECT_EQ(found, std::set(listed.begin(), listed.end()));
      });
}

TEST_F(Scanning, SilenceHasNoRowsAndAScanNeedsToAlign) {
  pause();
  EXPECT_TRUE(scanned().segments.empty());
  EXPECT_THAT([&] { scanned(System().with({.rerank = 0})); }, fails_with("rerank is 0"));
}

TEST(LongQuery, WhatPlaysInItRanksAheadOfOtherTracksThatFail) {
  const auto match = [](const char* id, Verdict verdict) {
    return Match{.id = id, .alignment = Alignment{.verdict = verdict}};
  };
  Answer answer{.matches = {match("known", Verdict::none), match("cover", Verdict::cover),
                            match("chance", Verdict::none), match("last", Verdict::none)}};
  add_played({{{}, match("known", Verdict::possible)}, {{}, match("copy", Verdict::copy)}}, 4,
             answer);
  Names ids;
  for (const Match& own : answer.matches) ids.push_back(own.id);
  EXPECT_THAT(ids, ElementsAre("cover", "copy", "known", "chance"));
  EXPECT_FALSE(answer.more_covers);
}

}  // namespace
}  // namespace coverseek
