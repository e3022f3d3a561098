#include "chroma/tempo_views.hpp"
#include "support/fixtures.hpp"
#include "support/songs.hpp"

namespace coverseek {
namespace {

class Reranking : public CatalogTest {
 protected:
  /// Two versions of each song.
  Cliques add_songs(std::size_t songs) {
    std::vector<Track> tracks;
    Cliques cliques(songs);
    for (std::size_t i = 0; i < 2 * songs; ++i)
      cliques[i / 2].push_back(tracks.emplace_back(performance(i / 2, i % 2)).id);
    add(tracks);
    return cliques;
  }

  Answer search(const Track& query, const System& model, std::size_t k) {
    Answer found;
    Searcher(catalog, model, {}, runtime).search_tracks({&query, 1}, k, [&](const Answer& answer) {
      found = answer;
    });
    return found;
  }

  Model seek;
};

TEST_F(Reranking, AddEmbedsForTheDefaultModelAndOnlyItReranksUnasked) {
  add({performance(1), timed(looped(performance(2).chroma, 3))});
  EXPECT_EQ(embed(catalog, System::choose(catalog)).cached, 2);
  EXPECT_EQ(search(performance(1, 1), seek, 1).rerank, 2);
  EXPECT_FALSE(search(performance(1, 1), ftm, 1).matches.at(0).alignment);
  EXPECT_TRUE(search(performance(1, 1), System(ftm).with({.rerank = 5}), 1).has_cover());
  EXPECT_TRUE(notices.empty());
}

TEST_F(Reranking, APairsScoreDependsOnItsTracksAlone) {
  add({performance(3)});
  const Match alone = search(performance(3, 7), seek, 1).matches.at(0);
  add_songs(20);
  const auto matches = search(performance(3, 7), seek, 2).matches;
  const Match& again = matches.at(matches[0].id == alone.id ? 0 : 1);
  const double compared = compare(performance(3, 7), performance(3)).alignment.score;
  EXPECT_EQ(again.distance, alone.distance);
  EXPECT_EQ(again.alignment.value_or(Alignment()).score, compared);
  EXPECT_EQ(alone.alignment.value_or(Alignment()).score, compared);
}

TEST_F(Reranking, TheHeadGoesByScoreAndTheRestByDistance) {
  add_songs(15);
  const auto matches = search(performance(3, 7), System(ftm).with({.rerank = 8}), 99).matches;
  ASSERT_EQ(matches.size(), 30);
  std::set<std::string> ids;
  for (std::size_t i = 0; i < matches.size(); ++i) {
    ids.insert(matches[i].id);
    EXPECT_EQ(matches[i].alignment.has_value(), i < 8);
  }
  EXPECT_EQ(ids.size(), 30);
  const auto score = [](const Match& match) { return match.alignment.value_or(Alignment()).score; };
  EXPECT_TRUE(std::ranges::is_sorted(matches, std::greater(), score));
  EXPECT_TRUE(std::ranges::is_sorted(std::span(matches).subspan(8), {}, &Match::distance));
  EXPECT_EQ(search(performance(3, 7), System(ftm).with({.rerank = 8}), 10).matches.back().id,
            matches[9].id);
}

TEST_F(Reranking, UnderANetworkTheNearestAreAlignedAndTheirDistanceStillCounts) {
  add_songs(15);
  const auto matches =
      search(performance(3, 7), System(seek).with({.metric = Metric::cosine, .rerank = 8}), 99)
          .matches;
  ASSERT_EQ(matches.size(), 30);
  const auto head = std::span(matches).first(8), rest = std::span(matches).subspan(8);
  EXPECT_LE(std::ranges::max(head, {}, &Match::distance).distance, rest[0].distance);
  EXPECT_TRUE(std::ranges::is_sorted(rest, {}, &Match::distance));
  EXPECT_TRUE(
      std::ranges::none_of(rest, [](const Match& match) { return match.alignment.has_value(); }));
  const auto merit = [](const Match& match) {
    return std::log10(std::pow(10, match.alignment.value_or(Alignment()).score) - 1) -
           4 * match.distance;
  };
  EXPECT_TRUE(std::ranges::is_sorted(head, std::greater(), merit));
  EXPECT_THAT([&] { return System(seek).with({.metric = Metric::manhattan}); },
              fails_with("not manhattan"));
}

TEST_F(Reranking, ASongInsideALongRecordingReachesAShortHead) {
  add_songs(60);
  std::vector<Beat> concert;
  for (std::size_t song = 300; song < 312; ++song) {
    const auto beats = transposed(performance(song).chroma, song % 12);
    concert.insert(concert.end(), beats.begin(), beats.end());
  }
  Track recording = timed(concert);
  recording.id = "concert";
  add({recording});
  std::size_t found = 0;
  for (std::size_t song = 300; song < 312; ++song) {
    const Answer answer = search(performance(song), System(seek).with({.rerank = 2}), 1);
    found += answer.has_cover() && answer.matches[0].id == "concert";
  }
  EXPECT_EQ(found, 12);
}

TEST_F(Reranking, EvalScoresTheRankingThatSearchShows) {
  Cliques cliques = add_songs(12);
  // Wrong labels put covers all over the ranking.
  for (std::size_t work = 0; work + 1 < 8; ++work)
    std::swap(cliques[work][1], cliques[work + 1][1]);
  for (const std::size_t depth :
       {std::size_t{0}, std::size_t{1}, std::size_t{7}, std::size_t{23}, all_tracks}) {
    for (const System& model :
         {System(seek).with({.rerank = depth}), System(ftm).with({.rerank = depth})}) {
      Searcher searcher(catalog, model, {}, runtime);
      const auto evaluations = evaluate(catalog, {&model, 1}, cliques, {}, runtime);
      for (const QueryRanks& query : evaluations[0].queries) {
        const Names& clique = cliques[query.clique];
        searcher.search_names({query.id}, 99, [&](const Answer& answer) {
          EXPECT_EQ(answer.matches.at(query.ranks.at(0) - 1).id,
                    clique[clique[0] == query.id ? 1 : 0])
              << depth;
        });
      }
    }
  }
}

TEST_F(Reranking, IdenticalTracksScoreAtTheBottomAtAnyDepth) {
  std::vector<Track> tracks(12, performance(1));
  Cliques cliques(6);
  for (std::size_t i = 0; i < 12; ++i)
    cliques[i / 2].push_back(tracks[i].id = fmt::format("{:02}", 11 - i));
  add(tracks);
  const System models[] = {System(seek).with({.rerank = 1}), System(seek).with({.rerank = 4}),
                           seek};
  for (const auto& result : evaluate(catalog, models, cliques, {}, runtime))
    EXPECT_EQ(result.scores.mean_first_rank, 11);
  EXPECT_EQ(search(performance(1), seek, 3).matches.at(2).id, "02");
}

TEST_F(Reranking, ClipsOtherTemposAndLongSetsReachAShortHead) {
  add_songs(100);
  const System shallow = System(seek).with({.rerank = 20});
  const Track song = performance(42);
  for (const auto& chroma : {at_half_tempo(song.chroma), at_double_tempo(song.chroma),
                             transposed(Chroma(song.chroma).subspan(40, 64), 5)}) {
    EXPECT_EQ(search(timed(chroma), shallow, 1).matches.at(0).id, song.id);
  }
  const auto played = [](std::size_t number) { return performance(number).chroma; };
  const Answer set = search(
      timed(joined({played(1), played(200), played(2), played(201), played(3)})), shallow, 6);
  for (const char* id : {"001-0", "002-0", "003-0"})
    EXPECT_THAT(set.matches, testing::Contains(testing::Field(&Match::id, id)));
}

TEST_F(Reranking, NoCoverIsAnAnswer) {
  add_songs(30);
  std::size_t told = 0;
  for (std::size_t song = 500; song < 520; ++song)
    told += search(performance(song), seek, 1).has_cover();
  EXPECT_LE(told, 1);
  EXPECT_TRUE(search(performance(3), seek, 1).has_cover());
}

TEST_F(Reranking, WindowsInPlaceOfTheNetworkAreFittedWithOrWithoutLabels) {
  const Recipe recipe = Recipe::parse("seek,window=32,copies=2,chain=lda:20+hubs,rerank=0");
  add_songs(10);
  EXPECT_THAT([&] { train(catalog, recipe); }, fails_with("has 20 tracks to train on"));
  const Cliques cliques = add_songs(60);
  train(catalog, recipe, {.cliques = cliques}).save(at("model"));
  const System models[] = {train(catalog, recipe), Model::load(at("model")),
                           Model(Recipe::parse("ftm,window=32"))};
  const auto results = evaluate(catalog, models, cliques, {}, runtime);
  EXPECT_GT(results[0].scores.map, results[2].scores.map);
  EXPECT_GT(results[1].scores.map, results[0].scores.map);
  EXPECT_EQ(std::pair(results[0].coverage.trained_on, results[1].coverage.trained_on),
            std::pair(0UL, 120UL));
}

TEST_F(Reranking, ANetworkIsFittedOnlyWhereThatHelps) {
  // Half of these recordings have an artefact that the built-in network has never met.
  std::vector<Track> tracks;
  Cliques known, unseen;
  for (std::size_t song = 0; song < 240; ++song) {
    Names& clique = (song < 160 ? known : unseen).emplace_back();
    for (const std::size_t version : {0, 1}) {
      Track& track = tracks.emplace_back(performance(song, version));
      track.chroma.resize(128);
      track.times.resize(128);
      for (std::size_t n = 0; version == 1 && n < 128; n += 3)
        track.chroma[n] = transposed({&track.chroma[n], 1}, 1)[0];
      clique.push_back(track.id);
    }
  }
  add(tracks);
  const Recipe recipe = Recipe::parse("seek,rerank=0");
  train(catalog, recipe, {.cliques = known}, runtime).save(at("model"));
  const System models[] = {Model(recipe), Model::load(at("model")),
                           train(catalog, recipe, {}, runtime)};
  const auto results = evaluate(catalog, models, unseen, {}, runtime);
  EXPECT_GT(results[1].scores.map, results[0].scores.map + 0.02);
  EXPECT_GE(results[2].scores.map, results[0].scores.map);

  // Wrong labels are no evidence for any fit.
  for (std::size_t work = 0; work + 1 < known.size(); work += 2)
    std::swap(known[work][0], known[work + 1][1]);
  notices.clear();
  EXPECT_EQ(train(catalog, recipe, {.cliques = known}, runtime).hash(), seek.hash());
  EXPECT_THAT(notices, testing::Contains(testing::HasSubstr("no fit does clearly better")));
}

TEST_F(Reranking, TheBuiltInModelIsFrozen) {
  EXPECT_EQ(seek.hash(), "fc473bc9b579b34e");  // a new one is a new file, and catalogs embed again
  EXPECT_EQ(System::choose(catalog, "seek,rerank=5").model().hash(), seek.hash());
  EXPECT_THROW(System::choose(catalog, "seek,window=64"), UsageError);
}

}  // namespace
}  // namespace coverseek
