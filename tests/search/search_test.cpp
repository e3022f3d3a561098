#include "catalog/tracks.hpp"
#include "support/fixtures.hpp"
#include "support/property.hpp"

namespace coverseek {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

class Searching : public CatalogTest {
 protected:
  static Names ids_of(const Answer& answer) {
    Names ids;
    for (const Match& match : answer.matches) ids.push_back(match.id);
    return ids;
  }

  std::vector<Answer> answers;
  AnswerSink keep = [this](const Answer& answer) { answers.push_back(answer); };
};

TEST_F(Searching, TiesGoByIdAndTheQueryIsLeftOutByIdentity) {
  Searcher searcher(catalog, on_a_line({{"d", 0}, {"e", 5}, {"c", 0}, {"b", 1}, {"a", -1}}), {},
                    runtime);
  searcher.search_names({"d"}, 99, keep);
  searcher.search_names({"d"}, 2, keep);
  EXPECT_THAT(ids_of(answers[0]), ElementsAre("c", "a", "b", "e"));
  EXPECT_THAT(ids_of(answers[1]), ElementsAre("c", "a"));
  EXPECT_EQ(answers[0].matches[0].distance, 0);
  EXPECT_EQ(answers[0].candidates, 4);
}

TEST_F(Searching, AnyTiesAndAnyKEqualASort) {
  std::size_t run = 0;
  check_property(25, [&] {
    catalog = Catalog::open_or_create(at(std::to_string(run++)));
    std::vector<std::pair<std::string, float>> places(any_between(1, 40));
    const std::size_t spread = any_between(1, 40);
    for (auto& place : places) place = {std::to_string(random.bits()), float(random.below(spread))};
    const std::size_t k = any_between(1, 45);
    answers.clear();
    Searcher(catalog, on_a_line(places), {}, runtime).search_all(k, keep);

    std::ranges::sort(places);
    RC_ASSERT(answers.size() == places.size());
    for (std::size_t q = 0; q < places.size(); ++q) {
      auto others = places;
      others.erase(others.begin() + std::ptrdiff_t(q));
      std::ranges::stable_sort(
          others, {}, [&](auto& other) { return std::abs(other.second - places[q].second); });
      Names expected;
      for (std::size_t i = 0; i < std::min(k, others.size()); ++i)
        expected.push_back(others[i].first);
      RC_ASSERT(ids_of(answers[q]) == expected);
    }
  });
}

TEST_F(Searching, ATransposedCopyIsFoundFromAFile) {
  add_files(catalog, {file("lib/a.npy"), file("lib/b.npy"), file("lib/c.npy")});
  std::vector<Beat> chroma = catalog.track("b").chroma;
  for (Beat& beat : chroma) std::ranges::rotate(beat, beat.begin() + 5);
  write_text(at("queries/1.npy"), npy_bytes(to_matrix(chroma)));
  file("queries/2.npy", 74);
  write_text(at("queries/3.npy"), "broken");

  Searcher(catalog, ftm, {}, runtime).search_files({at("queries"), at("lib/a.npy")}, 5, keep);
  ASSERT_EQ(answers.size(), 4);
  EXPECT_EQ(answers[0].matches[0].id, at("lib/b.npy"));
  EXPECT_LT(answers[0].matches[0].distance, 1e-5);
  EXPECT_EQ(answers[1].problem, "has 74 beats, fewer than the model's window of 75");
  EXPECT_THAT(answers[2].problem, HasSubstr("not a NumPy"));
  EXPECT_THAT(ids_of(answers[3]), testing::UnorderedElementsAre(at("lib/b.npy"), at("lib/c.npy")));
}

TEST_F(Searching, OnlyNarrowsTheCandidatesAndTheWork) {
  add({track("a"), track("b"), track("c"), track("d"), track("short", 10)});
  Searcher searcher(catalog, ftm, Names{"b", "absent"}, runtime);
  searcher.search_names({"a", "short"}, 9, keep);
  EXPECT_THAT(ids_of(answers[0]), ElementsAre("b"));
  EXPECT_THAT(answers[1].problem, HasSubstr("10 beats"));
  EXPECT_EQ(catalog.info().vectors.at(1).tracks, 2);
  EXPECT_THAT([&] { searcher.search_names({"typo"}, 1, keep); }, fails_with("no track 'typo'"));
}

TEST_F(Searching, AnEmptyCatalogHasNoMatches) {
  Searcher(catalog, ftm, {}, runtime).search_tracks(std::vector{track("query")}, 3, keep);
  EXPECT_TRUE(answers.at(0).matches.empty());
  EXPECT_THAT(notices, ElementsAre("the catalog is empty"));
}

TEST_F(Searching, VectorsAsQueries) {
  Searcher searcher(catalog, on_a_line({{"a", 0}, {"b", 10}}), {}, runtime);
  const float queries[] = {7, NAN};
  searcher.search_vectors({queries, 2, 1}, 1, keep);
  EXPECT_EQ(answers[0].matches.at(0).distance, 3);
  EXPECT_THAT(answers[1].problem, HasSubstr("not finite"));
  EXPECT_THAT([&] { searcher.search_vectors({queries, 1, 2}, 1, keep); },
              fails_with("have 2 dimensions"));
}

TEST_F(Searching, DifferentFrontEndsAreMentioned) {
  add({track("a")});
  Searcher(catalog, ftm, {}, runtime).search_files({file("query.npy")}, 1, keep);
  EXPECT_THAT(notices,
              ElementsAre(HasSubstr("query's chroma came from npy and the catalog's from test")));
  add_files(catalog, {at("query.npy")});
  const Searcher again(catalog, ftm, {}, runtime);
  EXPECT_THAT(notices, Contains(HasSubstr("mixes chroma from npy and test")));
}

TEST_F(Searching, ATieOfAnySizeAtTheEdgeGoesById) {
  for (const std::size_t tied : {5, 100, 600}) {
    catalog = Catalog::open_or_create(at(std::to_string(tied)));
    std::vector<std::pair<std::string, float>> places{{"query", 0}, {"far", 9}, {"farther", 10}};
    for (std::size_t i = tied; i-- > 0;) places.emplace_back(fmt::format("{:03}", i), 1);
    Searcher(catalog, on_a_line(places), {}, runtime).search_names({"query"}, 2, keep);
    EXPECT_THAT(ids_of(answers.back()), ElementsAre("000", "001")) << tied;
  }
}

TEST_F(Searching, ABatchOfLongTracksIsBoundedInBeats) {
  add({track("a", 300), track("b", 300), track("c", 300)});
  EXPECT_EQ(ChromaBatch(catalog.store(), Keys{1, 2, 3}, 500).size(), 2);
  std::vector<std::size_t> batches;
  const std::vector<Track> queries(25, track("long", limits::beats));
  Searcher(catalog, Model(Recipe::parse("ftm,hop=500")), {}, runtime)
      .search_tracks(queries, 1, AnswerSink::of_batches([&](const auto& some) {
                       batches.push_back(some.size());
                     }));
  EXPECT_THAT(batches, ElementsAre(21, 4));
}

}  // namespace
}  // namespace coverseek
