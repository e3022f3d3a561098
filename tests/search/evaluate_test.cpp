#include "support/fixtures.hpp"
#include "support/property.hpp"

namespace coverseek {
namespace {

using testing::ElementsAre;

class Evaluate : public CatalogTest {
 protected:
  Evaluation run(const System& model, const Cliques& cliques, const EvalOptions& options = {}) {
    return evaluate(catalog, {&model, 1}, cliques, options, runtime)[0];
  }
};

TEST_F(Evaluate, ScoresWorkedOutByHand) {
  const System line =
      on_a_line({{"a1", 0}, {"a2", 1}, {"x", 3}, {"a3", 7}, {"b1", 15}, {"b2", 31}});
  const auto [coverage, scores, queries] = run(line, {{"a1", "a2", "a3"}, {"x"}, {"b1", "b2"}});
  // Ranks: a1 {1, 3}, a2 {1, 3}, a3 {2, 3}, b1 {5}, b2 {1}.
  ASSERT_EQ(queries.size(), 5);
  EXPECT_THAT(queries[2].ranks, ElementsAre(2, 3));
  EXPECT_DOUBLE_EQ(scores.map, (5.0 / 6 + 5.0 / 6 + 7.0 / 12 + 0.2 + 1) / 5);
  EXPECT_DOUBLE_EQ(scores.average_rank, 19.0 / 8);
  EXPECT_DOUBLE_EQ(scores.average_rank_per_query, 12.5 / 5);
  EXPECT_DOUBLE_EQ(scores.mean_first_rank, 2);
  EXPECT_DOUBLE_EQ(scores.mrr, 3.7 / 5);
  EXPECT_DOUBLE_EQ(scores.precision_at.at(1), 0.6);
  EXPECT_DOUBLE_EQ(scores.precision_at.at(10), 0.16);
  EXPECT_THAT(scores.map_interval, ElementsAre(testing::DoubleEq(0.6), testing::DoubleEq(0.75)));
  EXPECT_EQ(coverage.candidates, 6);
  // Of their 3 or 4 rivals, these come before a cover on average: 0.5, 0.5, 1, 4 and 0.
  EXPECT_DOUBLE_EQ(scores.normalized_average_rank, 100 * (2.0 / 3 + 1) / 5);
  EXPECT_DOUBLE_EQ(scores.recall_at.at(1), 0.4);
  EXPECT_THAT(queries[3].rivals, ElementsAre("a3", "x", "a2"));
  EXPECT_THAT(queries[0].rivals, ElementsAre("x"));
  EXPECT_THAT(queries[4].rivals, ElementsAre());
}

TEST_F(Evaluate, IdenticalTracksScoreAtTheBottom) {
  std::vector<Track> tracks(40, track("same"));
  Cliques cliques(20);
  for (std::size_t i = 0; i < tracks.size(); ++i)
    cliques[i / 2].push_back(tracks[i].id = fmt::format("{:02}", i));
  add(tracks);
  for (const Metric metric : {Metric::euclidean, Metric::cosine, Metric::manhattan}) {
    EXPECT_EQ(run(System(ftm).with({metric}), cliques).scores.mean_first_rank, 39);
  }
}

TEST_F(Evaluate, RanksEqualASortThatPutsCoversLastAmongTies) {
  std::size_t number = 0;
  check_property(25, [&] {
    catalog = Catalog::open_or_create(at(std::to_string(number++)));
    std::vector<std::pair<std::string, float>> places(any_between(8, 50));
    const std::size_t works = any_between(1, 6);
    const std::size_t spread = any_between(1, 30);
    Cliques cliques(works);
    for (std::size_t i = 0; i < places.size(); ++i) {
      places[i] = {std::to_string(i), float(random.below(spread))};
      if (i % (works + 1) < works) cliques[i % (works + 1)].push_back(places[i].first);
    }
    for (const auto& [id, clique, ranks, ranked, rivals] :
         run(on_a_line(places), cliques).queries) {
      std::vector<std::pair<float, bool>> sorted;
      for (std::size_t i = 0; i < places.size(); ++i) {
        if (places[i].first == id) continue;
        sorted.emplace_back(std::abs(places[i].second - places[std::stoul(id)].second),
                            i % (works + 1) == clique);
      }
      std::ranges::sort(sorted);
      std::vector<std::uint32_t> expected;
      for (std::uint32_t i = 0; i < sorted.size(); ++i) {
        if (sorted[i].second) expected.push_back(i + 1);
      }
      RC_ASSERT(ranks == expected);
    }
  });
}

TEST_F(Evaluate, AMatrixRanksAsTheVectorsThatItCameFromUnderAnyProtocol) {
  std::size_t number = 0;
  check_property(40, [&] {
    catalog = Catalog::open_or_create(at(std::to_string(number++)));
    std::vector<std::pair<std::string, float>> places(any_between(8, 60));
    const std::size_t spread = any_between(1, 30);
    Cliques cliques(any_between(1, 3));
    Names ids, queries, references;
    EvalOptions options{.duplicates = Cliques(2)};
    for (std::size_t i = 0; i < places.size(); ++i) {
      const std::string& id = ids.emplace_back(fmt::format("{:02}", i));
      places[i] = {id, float(random.below(spread))};
      const bool is_needed = i < 2;  // so that there is always a query with a cover
      if (is_needed || random.chance(0.7))
        cliques[is_needed ? 0 : random.below(cliques.size())].push_back(id);
      if (is_needed || random.chance(0.5)) queries.push_back(id);
      if (is_needed || random.chance(0.5)) references.push_back(id);
      if (!is_needed && random.chance(0.2)) options.duplicates[random.below(2)].push_back(id);
    }
    if (random.chance(0.7)) options.queries = queries;
    if (random.chance(0.7)) options.references = references;
    Matrix<float> matrix(ids.size(), ids.size());
    for (std::size_t i = 0; i < ids.size(); ++i) {
      for (std::size_t j = 0; j < ids.size(); ++j)
        matrix[i][j] = std::abs(places[i].second - places[j].second);
    }
    const Contender both[] = {on_a_line(places), Distances("matrix", matrix.view(), {ids})};
    const auto results = evaluate(catalog, both, cliques, options, runtime);
    const auto alone = evaluate({}, std::span(both).last(1), cliques, options, runtime);
    const auto all_of = [](const QueryRanks& q) {
      return std::tie(q.id, q.ranks, q.ranked, q.rivals);
    };
    for (const Evaluation& other : {results[1], alone[0]})
      RC_ASSERT(std::ranges::equal(results[0].queries, other.queries, {}, all_of, all_of));
    RC_ASSERT(differences(results[1], results[0]).map.interval == (std::array{0.0, 0.0}));
  });
}

TEST_F(Evaluate, APairedIntervalSeesASmallGainThatEveryCliqueShares) {
  Evaluation baseline, better;
  for (std::uint32_t work = 0; work < 50; ++work) {
    baseline.queries.push_back({std::to_string(work), work, {2 + 20 * work}, 2000});
    better.queries.push_back({std::to_string(work), work, {1 + 20 * work}, 2000});
  }
  const Differences gain = differences(better, baseline);
  EXPECT_EQ(gain.mean_first_rank.value, -1);
  EXPECT_THAT(gain.mean_first_rank.interval, ElementsAre(-1, -1));
  EXPECT_GT(gain.map.interval[0], 0);
  better.queries.pop_back();
  EXPECT_THAT([&] { differences(better, baseline); }, fails_with("the same queries"));
}

TEST_F(Evaluate, DuplicatesAreNeitherRivalsNorCovers) {
  const System line = on_a_line({{"a", 0}, {"copy", 1}, {"listed copy", 2}, {"cover", 5}});
  const Cliques cliques{{"a", "listed copy", "cover"}};
  EXPECT_THAT(run(line, cliques).queries[0].ranks, ElementsAre(2, 3));
  EXPECT_THAT(run(line, cliques, {.duplicates = {{"a", "copy", "listed copy"}}}).queries[0].ranks,
              ElementsAre(1));
}

TEST_F(Evaluate, ModelsShareTheirTracksAndWhatIsMissingIsCounted) {
  add({track("a1", 120), track("a2", 120), track("a3", 90), track("b1", 120), track("x", 120)});
  const System models[] = {ftm, Model(Recipe::parse("ftm,window=100"))};
  const Cliques cliques{{"a1", "a2", "a3"}, {"b1", "b2"}};
  for (const auto& [coverage, scores, queries] : evaluate(catalog, models, cliques, {}, runtime)) {
    EXPECT_EQ(queries.size(), 2);
    EXPECT_EQ(std::tuple(coverage.candidates, coverage.listed, coverage.absent, coverage.dropped),
              std::tuple(4, 5, 1, 1));
  }
  const Coverage narrowed = run(ftm, cliques, {.only = Names{"a1", "a2"}}).coverage;
  EXPECT_EQ(std::tuple(narrowed.candidates, narrowed.listed, narrowed.absent), std::tuple(2, 2, 0));
  EXPECT_THAT([&] { run(ftm, {{"b1", "b2"}}); }, fails_with("no pair of covers"));
}

TEST_F(Evaluate, TwoNamesOfOneTrackCannotBeInTwoWorks) {
  add_files(catalog, {file("w/a.npy"), file("w/b.npy"), file("v/c.npy")});
  EXPECT_THAT([&] { run(ftm, {{"a", "b"}, {"w/a.npy", "c"}}); }, fails_with("same track"));
  EXPECT_EQ(run(ftm, catalog.folder_cliques()).queries.size(), 2);
}

TEST_F(Evaluate, ATiedTripletIsWrong) {
  const System line = on_a_line({{"q", 0}, {"near", 1}, {"also", -1}, {"far", 2}});
  const Triplet triplets[] = {
      {"q", "near", "far"}, {"q", "far", "near"}, {"q", "near", "also"}, {"q", "near", "absent"}};
  const auto [coverage, whole, right] = evaluate(catalog, {&line, 1}, triplets, {}, runtime)[0];
  EXPECT_EQ(std::tuple(whole, right, coverage.absent), std::tuple(3, 1, 1));
}

TEST_F(Evaluate, CoversThatAreIdenticalGetACaveat) {
  Track original = track("a"), copy = original;
  copy.id = "copy";
  add({original, copy, track("cover"), track("other")});
  const Cliques cliques{{"a", "copy", "cover"}};
  const Coverage coverage = run(ftm, cliques).coverage;
  EXPECT_THAT(caveats(std::array{Contender(ftm)}, {&coverage, 1}),
              ElementsAre(testing::HasSubstr("For 2 queries, a cover is an identical copy")));
  EXPECT_EQ(run(ftm, cliques, {.duplicates = {{"a", "copy"}}}).coverage.identical, 0);
}

}  // namespace
}  // namespace coverseek
