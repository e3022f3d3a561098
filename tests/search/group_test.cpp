#include "search/works.hpp"
#include "support/fixtures.hpp"
#include "support/property.hpp"
#include "support/songs.hpp"

namespace coverseek {
namespace {

constexpr auto support = TrackPair::Strength::support, weak = TrackPair::Strength::link,
               whole = TrackPair::Strength::whole, same = TrackPair::Strength::copy;
using testing::ElementsAre;

std::vector<std::uint32_t> works_of(std::size_t tracks, const std::vector<TrackPair>& pairs) {
  return partition(tracks, pairs).works;
}

TEST(Partition, OneLinkDoesNotChainTwoWorks) {
  EXPECT_THAT(works_of(4, {{0, 1, whole}, {2, 3, whole}, {1, 2, weak}}), ElementsAre(0, 0, 2, 2));
  EXPECT_THAT(works_of(3, {{0, 1, weak, {.score = 9}}, {1, 2, weak, {.score = 8}}}),
              ElementsAre(0, 0, 2));
  // Nor do its copies make it two.
  EXPECT_THAT(works_of(5, {{0, 1, whole}, {1, 4, same}, {2, 3, whole}, {1, 2, weak}, {3, 4, weak}}),
              ElementsAre(0, 0, 2, 2, 0));
}

TEST(Partition, ALinkWithSupportJoinsThem) {
  EXPECT_THAT(works_of(4, {{0, 1, whole}, {2, 3, whole}, {1, 2, weak}, {0, 3, support}}),
              ElementsAre(0, 0, 0, 0));
  EXPECT_THAT(works_of(3, {{0, 1, same}, {1, 2, weak}}), ElementsAre(0, 0, 0));
  EXPECT_THAT(works_of(2, {{0, 1, support}}), ElementsAre(0, 1));
}

TEST(Partition, EachWorkIsATreeOfJoinsAndHoldsWholeRecordings) {
  check_property(100, [] {
    const std::size_t tracks = any_between(2, 12);
    std::vector<TrackPair> pairs(any_between(0, 25));
    for (TrackPair& pair : pairs) {
      pair.b = any_between(1, tracks - 1);
      pair.a = any_between(0, pair.b - 1);
      pair.strength = static_cast<TrackPair::Strength>(any_between(0, 3));
    }
    const auto [recordings, works, joins] = partition(tracks, pairs);
    RC_ASSERT(std::set(works.begin(), works.end()).size() == tracks - joins.size());
    for (std::size_t track = 0; track < tracks; ++track)
      RC_ASSERT(works[recordings[track]] == works[track]);
    for (const TrackPair& pair : pairs)
      RC_ASSERT(pair.strength != same || recordings[pair.a] == recordings[pair.b]);
  });
}

using Grouped = CatalogTest;

TEST_F(Grouped, WorksAndTheirCopiesWhateverTheOrderOfAdding) {
  std::vector<Track> tracks;
  for (std::size_t song = 0; song < 24; ++song) {
    for (std::size_t version = 0; version < (song < 12 ? 2 : 1); ++version)
      tracks.push_back(performance(song, version));
  }
  const auto named = [&](const char* id, const std::vector<Beat>& beats) {
    tracks.emplace_back(timed(beats)).id = id;
  };
  named("copy", performance(20).chroma);
  named("concert", joined({performance(21).chroma, performance(22).chroma, performance(23).chroma,
                           performance(19).chroma, performance(500).chroma}));
  add(tracks);

  const Grouping found = group(catalog, Model(), {}, runtime);
  EXPECT_EQ(found.pairs, tracks.size() * (tracks.size() - 1) / 2);
  EXPECT_GE(found.works.size(), 10);
  for (const auto& [members, links] : found.works) {
    ASSERT_EQ(members.size(), 2);
    const bool is_copy = members[1].id == "copy";
    EXPECT_EQ(members[0].id.substr(0, 3), is_copy ? "020" : members[1].id.substr(0, 3));
    EXPECT_EQ(members[0].recording == members[1].recording, is_copy);
    EXPECT_EQ(links.at(0).alignment.verdict, is_copy ? Verdict::copy : Verdict::cover);
  }
  EXPECT_EQ(found.cliques().back(), (Names{"020-0", "copy"}));

  const Catalog reversed = Catalog::open_or_create(at("reversed"));
  std::ranges::reverse(tracks);
  add_tracks(reversed, tracks, runtime);
  const GroupOptions shallow{.rerank = 6};
  EXPECT_EQ(group(reversed, Model(), shallow, runtime).cliques(),
            group(catalog, Model(), shallow, runtime).cliques());
  EXPECT_LT(group(catalog, Model(), shallow, runtime).pairs, 6 * tracks.size());
}

TEST_F(Grouped, ASongWithManyVersionsIsNotItsOwnBackground) {
  std::vector<Track> tracks;
  for (std::size_t song = 0; song < 4; ++song) {
    for (std::size_t version = 0; version < 12; ++version)
      tracks.push_back(performance(song, version));
  }
  add(tracks);
  const Cliques found = group(catalog, Model(), {}, runtime).cliques();
  ASSERT_EQ(found.size(), 4);
  for (const Names& work : found) {
    EXPECT_GE(work.size(), 11);
    for (const std::string& id : work) EXPECT_EQ(id.substr(0, 3), work[0].substr(0, 3));
  }
}

TEST_F(Grouped, NeedsANetworkButNoTracks) {
  EXPECT_TRUE(group(catalog).works.empty());
  EXPECT_THAT([&] { group(catalog, ftm); }, fails_with("needs a network"));
}

}  // namespace
}  // namespace coverseek
