#include "support/backends.hpp"
#include "support/property.hpp"
#include "support/sections.hpp"

namespace coverseek {
namespace {

class Sequences : public BackendTest {
 protected:
  std::unique_ptr<SequenceIndex> index() { return backend->sequence_index(tracks.view()); }

  Random random{5};
  MadeUpTracks tracks;
};

TEST_P(Sequences, ATableWorkedOutByHand) {
  // In the right key a product is 8 gains: the runs grow to 6 of them, and the bar takes 1 gain.
  const Harmonies c(7, Harmony{64}), e_flat(7, Harmony{0, 0, 0, 64});
  EXPECT_EQ(alignment_table(c, e_flat, {0, 0, 512, 9, 3})[6][6], 8 * (21 + 6) - 7);
  EXPECT_EQ(alignment_table(e_flat, c, {0, 0, 512, 9, 9})[6][6], 8 * (21 + 6) - 7);
  EXPECT_EQ(alignment_table(c, e_flat, {0, 0, 512, 9, 9})[6][6], 0);
}

TEST_P(Sequences, ATableEqualsTheDefinitionAtAnySize) {
  check_property(static_cast<int>(scaled(40, 1)), [&] {
    const Harmonies a = random_harmonies(any_between(1, 300), random);
    Harmonies b = random_harmonies(any_between(1, 20), random);
    for (const Harmony& beat : a)  // with beats left out and repeated
      b.insert(b.end(), random.chance(0.1) ? 2 * random.below(2) : 1, beat);
    const AlignmentJob job{0, 0, std::int16_t(random.below(2000)), std::int16_t(random.below(5)),
                           std::int32_t(random.chance(0.5) ? random.below(12) : 0)};
    RC_ASSERT(alignment_table(a, b, job) == plain_table(a, b, job));
  });
}

TEST_P(Sequences, ACoverIsFoundInItsKeyAndAtItsTempo) {
  const Harmonies song = random_harmonies(60, random);
  const QuerySections query = made_up_query({made_up_record(song, random)}, random);
  for (const unsigned view : {0, 5, 12 + 7, 24 + 11}) {
    Harmonies cover;
    for (Harmony beat : view / 12 == 1 ? at_half_tempo(song) : song) {
      std::ranges::rotate(beat, beat.end() - view % 12);
      cover.insert(cover.end(), view / 12 == 2 ? 2 : 1, beat);
    }
    tracks.add({{raised(query.signatures[view / 12], view % 12), made_up_record(cover, random)}});
  }
  tracks.add({{random_signature(random), made_up_record(random_harmonies(60, random), random)}});
  const std::uint32_t all[] = {0, 1, 2, 3, 4};
  const Ranking ranking = index()->rank(query, {.depth = 5, .k = 4, .watched = all});
  for (std::size_t track = 0; const unsigned view : {0, 5, 12 + 7, 24 + 11}) {
    EXPECT_EQ(ranking.watched[track].best.hypothesis().view, view);
    EXPECT_EQ(ranking.watched[track++].distance, view < 12 ? 0 : 0.03F);
  }
  EXPECT_EQ(ranking.watched[4].place, 5);
  EXPECT_EQ(ranking.first.size(), 4);
}

TEST_P(Sequences, RankingsEqualTheDefinition) {
  check_property(static_cast<int>(scaled(12, 2)), [&] {
    tracks = {};
    const auto records = [&](std::size_t sections) {
      const std::size_t beats = any_between(2, scaled(90, 30));
      std::vector<Harmonies> all;
      while (all.size() < sections) {
        const std::uint32_t sounding = random.chance(0.1)   ? 0
                                       : random.chance(0.2) ? random.between(scaled(12, 130), 220)
                                                            : 300;
        all.push_back(made_up_record(random_harmonies(beats, random), random,
                                     random.between(500, 1500), sounding));
      }
      return all;
    };
    const QuerySections query = made_up_query(records(any_between(1, scaled(3, 2))), random);
    for (const std::size_t count = any_between(2, scaled(60, 7)); tracks.size() < count;) {
      std::vector<std::pair<Signature, Harmonies>> sections;
      for (const Harmonies& record : records(random.chance(0.2) ? 2 + random.below(2) : 1))
        sections.emplace_back(random_signature(random), record);
      for (std::size_t copies = random.chance(0.2) ? 2 : 1; copies > 0; --copies)
        tracks.add(sections);
    }

    const auto found = index();
    // After a query that aligns all tracks, a GPU may keep them.
    for (const std::size_t depth :
         {any_between(0, tracks.size() - 1), tracks.size(), any_between(1, tracks.size() - 1)}) {
      const std::uint32_t self = depth == tracks.size() ? no_track : random.below(tracks.size());
      std::vector<std::uint32_t> some;
      for (std::uint32_t track = 0; track < tracks.size(); ++track) {
        if (track != self && random.chance(0.3)) some.push_back(track);
      }
      const RankRequest request{self, depth, any_between(0, tracks.size() - 1), some};
      RC_ASSERT(found->rank(query, request) == tracks.rank(query, request));
      if (depth == tracks.size()) continue;
      std::vector<Outcome> expected;
      for (const std::uint32_t track : some)
        expected.push_back(tracks.meet(query, track, true).best);
      RC_ASSERT(found->align(query, some) == expected);
    }
  });
}

TEST_P(Sequences, AScanOfManyTracksNeedsNoRecords) {
  const QuerySections query{
      {random_signature(random), random_signature(random), random_signature(random)}};
  while (tracks.size() < scaled(66'000, 300)) tracks.add({{random_signature(random), {}}});
  const std::uint32_t watched[] = {299, 0};
  for (const RankRequest& request : {RankRequest{.self = 7, .k = 40, .watched = watched},
                                     RankRequest{.self = 99, .k = 3, .later_only = true}})
    EXPECT_TRUE(backend->sequence_index({tracks.view().signatures})->rank(query, request) ==
                tracks.rank(query, request));
}

TEST_P(Sequences, TheLongestAndLoudest) {
  const Harmonies loudest =
      made_up_record(Harmonies(longest_sequence, Harmony{longest_harmony}), random);
  const QuerySections query = made_up_query({loudest}, random);
  for (const Harmonies& beats : {Harmonies(40, Harmony{-longest_harmony}), Harmonies(33, {51, 52}),
                                 Harmonies(scaled(1024, 560), Harmony{longest_harmony})})
    tracks.add({{query.signatures[0], made_up_record(beats, random)}});
  const RankRequest request{.depth = 3, .k = 3};
  const Ranking ranking = index()->rank(query, request);
  EXPECT_TRUE(ranking == tracks.rank(query, request));
  const PreparedJob best =
      prepare_job(query.record(0).header(), tracks.view().record({2, 0}).header(), {});
  EXPECT_EQ(ranking.first[0].best.strength(), best.unit_strength * 32767);
}

ON_EVERY_BACKEND(Sequences);

}  // namespace
}  // namespace coverseek
