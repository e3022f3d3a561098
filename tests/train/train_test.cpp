#include "model/parameters.hpp"
#include "support/fixtures.hpp"

namespace coverseek {
namespace {

using testing::Contains;
using testing::HasSubstr;

class Train : public CatalogTest {
 protected:
  Model fit(const std::string& recipe, TrainOptions options = {}) {
    if (!options.cliques) options.cliques = cliques;
    return train(catalog, Recipe::parse(recipe), options, runtime);
  }

  Cliques cliques = synthesize(catalog, {.tracks = 60, .covers = 40}).cliques;
};

TEST_F(Train, EveryPresetFitsSmallDataAndSaysWhatItLowered) {
  for (const std::string& method : Recipe::methods()) {
    const bool has_atoms = Recipe::parse(method).atoms.value > 0;
    const Model model = fit(method + (has_atoms ? ",samples=300" : ""));
    const EmbedReport report = embed(catalog, model, {}, runtime);
    EXPECT_EQ(method == "seek" ? report.embedded + report.cached : report.embedded, 60) << method;
  }
  EXPECT_THAT(notices, Contains(HasSubstr("atoms is lowered from 2048 to 300")));
  EXPECT_THAT(notices, Contains(HasSubstr("kmeans is lowered from 4096 to 40")));
  EXPECT_THAT(notices,
              Contains(HasSubstr(fmt::format("lda is lowered from 50 to {}", cliques.size() - 1))));
}

TEST_F(Train, ASizeThatTheUserChoseIsRefused) {
  EXPECT_THAT([&] { fit("kpl,chain=kmeans:41"); },
              fails_with("kmeans is 41, but the training data carries at most 40"));
  EXPECT_THAT([&] { fit("kpl,chain=pca:3+lda:4"); }, fails_with("the dimensions of its input"));
  EXPECT_THAT([&] { fit("sparse,atoms=301,samples=300"); }, fails_with("atoms is 301"));
}

TEST_F(Train, RecipesThatShareWorkGiveTheModelsAndVectorsThatEachWouldAlone) {
  std::vector<Recipe> recipes;
  for (const char* rest : {"chain=lda:4", "chain=pca:8+lda:3,fill=50", "chain=none", "knee=0.1",
                           "components=9", "hop=2", "chain=kmeans:5"})
    recipes.push_back(Recipe::parse(fmt::format("klda,atoms=16,samples=500,{}", rest)));
  const std::vector<Model> models = train(catalog, recipes, {.cliques = cliques}, runtime);
  embed(catalog, models[0], {.only = cliques[0]}, runtime);
  evaluate(catalog, std::vector<System>(models.begin(), models.end()), cliques, {}, runtime);

  const Catalog apart = Catalog::open_or_create(at("apart"));
  synthesize(apart, {.tracks = 60, .covers = 40});
  for (std::size_t i = 0; i < recipes.size(); ++i) {
    const Model alone = train(apart, recipes[i], {.cliques = cliques}, runtime);
    EXPECT_EQ(models[i].hash(), alone.hash()) << alone.name();
    EXPECT_TRUE(catalog_vectors(catalog, models[i]).vectors ==
                catalog_vectors(apart, alone).vectors);
  }
}

TEST_F(Train, LdaNeedsCliques) {
  EXPECT_THROW(train(catalog, Recipe::parse("ftm-lda")), UsageError);
  EXPECT_THAT([&] { fit("ftm-lda", {.cliques = Cliques{cliques[0]}}); },
              fails_with("at least two cliques"));
  EXPECT_THAT([&] { fit("ftm-lda", {.cliques = Cliques{{"x", "y"}}}); },
              fails_with("2 of the 2 listed tracks are absent"));
}

TEST_F(Train, TheModelDependsOnTheListedTracksAndTheSeedAlone) {
  const std::string recipe = "klda,window=20,atoms=16,samples=500,chain=kmeans:12+pca:8+lda:4";
  const std::string hash = fit(recipe).hash();
  EXPECT_NE(fit(recipe, {.seed = 1}).hash(), hash);

  // Another catalog, without the unlisted tracks and filled backwards, and the list reversed.
  std::ranges::reverse(cliques);
  const Catalog other = Catalog::open_or_create(at("other"));
  std::vector<Track> tracks;
  for (const Names& clique : cliques) {
    for (const std::string& id : clique) tracks.push_back(catalog.track(id));
  }
  add_tracks(other, tracks);
  EXPECT_EQ(train(other, Recipe::parse(recipe), {.cliques = cliques}, runtime).hash(), hash);
}

TEST_F(Train, ExtrasFillLdaButNeverComeFromAnExcludedList) {
  const std::string recipe = "k-pca-lda,atoms=0,window=10,chain=pca:9+lda:3,min_clique=3";
  const Model all = fit(recipe);
  EXPECT_EQ(all.provenance().tracks, 60);
  EXPECT_EQ(all.provenance().cliques,
            std::ranges::count_if(cliques, [](auto& c) { return c.size() >= 3; }));

  const Names ids = catalog.ids();
  const Names held_out(ids.begin() + 45, ids.end());
  const std::string hash = fit(recipe, {.exclude = held_out}).hash();
  remove_tracks(catalog, held_out);
  EXPECT_EQ(fit(recipe).hash(), hash);
  EXPECT_NE(all.hash(), hash);
}

TEST_F(Train, WhatIsLearnedCarriesOverToOtherCliques) {
  const Cliques known = synthesize(catalog, {.tracks = 900, .seed = 1}).cliques;
  const Catalog unseen = Catalog::open_or_create(at("unseen"));
  const Cliques others = synthesize(unseen, {.tracks = 400, .seed = 2}).cliques;
  const System models[] = {ftm, fit("ftm-lda", {.cliques = known}),
                           fit("ftm-lda,shrinkage=0", {.cliques = known})};
  const auto results = evaluate(unseen, models, others, {}, runtime);
  EXPECT_GT(results[1].scores.map, results[0].scores.map + 0.05);
  EXPECT_GT(results[1].scores.map, results[2].scores.map + 0.05);
  EXPECT_EQ(results[1].coverage.trained_on, 0);
  EXPECT_EQ(evaluate(catalog, {&models[1], 1}, known, {}, runtime)[0].coverage.trained_on, 900);
}

}  // namespace
}  // namespace coverseek
