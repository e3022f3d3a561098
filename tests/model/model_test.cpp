#include <set>

#include "backend/distance.hpp"
#include "model/parameters.hpp"
#include "support/fixtures.hpp"
#include "support/property.hpp"
#include "support/reference.hpp"

namespace coverseek {
namespace {

auto parsing(const std::string& text) {
  return [=] { return Recipe::parse(text); };
}

TEST(Recipes, PresetsAreThePapers) {
  EXPECT_EQ(Recipe::parse("klda").full_text(),
            "klda,window=75,hop=1,repeat=no,power=1.96,compress=yes,gain=5,atoms=2048,"
            "components=450,samples=50000,knee=0.2,pool=median,chain=lda:50+unit,shrinkage=auto,"
            "min_clique=1,fill=0,copies=0,metric=euclidean,rerank=0");
  EXPECT_EQ(Recipe::parse("kpl").full_text(),
            "kpl,window=100,hop=1,repeat=no,power=1.96,compress=no,gain=20,atoms=0,pool=mean,"
            "chain=compress+kmeans:4096+pca:100+lda:100,shrinkage=auto,min_clique=1,fill=0,"
            "copies=0,metric=cosine,rerank=0");
}

TEST(Recipes, ANameShowsWhatDiffersAndReadsBack) {
  EXPECT_EQ(Recipe::parse("KLDA, knee=0.10 ,window=75,atoms=512").name(),
            "klda,atoms=512,knee=0.1");
  EXPECT_EQ(Recipe::parse("ftm,gain=5").name(), "ftm,compress=yes");
  check_property(100, [] {
    const Recipe recipe = Recipe::parse(fmt::format(
        "{},repeat=no,window={},power={},atoms={},chain={}", *rc::gen::elementOf(Recipe::methods()),
        any_between(2, 512), double(any_between(1, 30)) / 7, any_between(0, 2),
        *rc::gen::element<std::string>("none", "lda:3+compress", "kmeans:9+unit+pca:2")));
    RC_ASSERT(Recipe::parse(recipe.name()).full_text() == recipe.full_text());
    RC_ASSERT(Recipe::parse(recipe.full_text()).name() == recipe.name());
  });
}

TEST(Recipes, ASettingOfWindowsTakesTheNetworksPlace) {
  EXPECT_EQ(Recipe::parse("seek").full_text(), "seek,network=yes,metric=euclidean,rerank=20000");
  EXPECT_TRUE(Recipe::parse("seek,rerank=5,metric=cosine").network);
  EXPECT_EQ(Recipe::parse("seek,window=64").name(), "seek,window=64,network=no");
  EXPECT_THAT(parsing("seek,network=yes,hop=2"),
              fails_with("hop has no effect without network=no"));
  EXPECT_THAT(parsing("ftm,network=yes"),
              fails_with("network has no effect without the method seek"));
}

TEST(Recipes, MistakesAreNamed) {
  EXPECT_THAT(parsing("kdla"), fails_with("not one of seek, ftm, ftm-pca"));
  EXPECT_THAT(parsing("ftm,widow=3"), fails_with("'widow' is not one of window"));
  EXPECT_THAT(parsing("ftm,window=513"),
              fails_with("window: '513' is not a whole number from 2 to 512"));
  EXPECT_THAT(parsing("ftm,power=nan"), fails_with("power"));
  EXPECT_THAT(parsing("ftm,hop=1,hop=2"), fails_with("set twice"));
  EXPECT_THAT(parsing("ftm,chain=pca"), fails_with("pca:SIZE"));
  EXPECT_THAT(parsing("ftm,knee=0.1"), fails_with("no effect without atoms"));
  EXPECT_THROW(Model(Recipe::parse("klda")), UsageError);
  EXPECT_THROW(Model(Recipe{.method = "ftm", .hop = 0}), UsageError);
}

using Models = CatalogTest;

TEST_F(Models, DistinctCoefficientsGiveTheDistancesOfTheFullTransform) {
  for (const std::size_t window : {9, 10}) {
    const std::vector<Beat> tracks[] = {random_chroma(window, random),
                                        random_chroma(window, random)};
    const Step compress = Normalize{std::vector<float>(12 * window, 1), 5};
    Matrix<float> full(2, 12 * window);
    for (std::size_t i = 0; i < 2; ++i) {
      std::ranges::copy(
          reference::apply({&compress, 1}, reference::full_magnitudes(tracks[i], 1.96)),
          full[i].begin());
    }
    for (const Metric metric : {Metric::euclidean, Metric::cosine, Metric::manhattan}) {
      const Model model =
          System(Model(Recipe::parse(fmt::format("ftm,window={},chain=compress", window))))
              .with({metric})
              .model();
      const Matrix<float> own = embed(std::vector<Chroma>{tracks[0], tracks[1]}, model, runtime);
      EXPECT_NEAR(exact_distance(metric, own[0].data(), own[1].data(), own.columns()),
                  exact_distance(metric, full[0].data(), full[1].data(), full.columns()), 1e-5);
    }
  }
}

TEST_F(Models, TheHashFollowsTheVectors) {
  EXPECT_EQ(ftm.hash(), System(ftm).with({Metric::cosine}).model().hash());
  std::set<std::string> hashes;
  const auto variants = {"",       "metric=manhattan", "window=76", "hop=2",      "power=2",
                         "gain=1", "gain=2",           "pool=max",  "chain=none", "chain=compress"};
  for (const char* setting : variants)
    hashes.insert(Model(Recipe::parse(std::string("ftm,") + setting)).hash());
  EXPECT_EQ(hashes.size(), variants.size());
}

TEST_F(Models, AFileHoldsTheWholeModelOrIsRefused) {
  const Cliques cliques = synthesize(catalog, {.tracks = 20}).cliques;
  const Model model = train(
      catalog, Recipe::parse("klda,window=4,atoms=5,samples=200,knee=0,chain=kmeans:4+unit+lda:2"),
      {.cliques = cliques, .seed = 9}, runtime);
  model.save(at("model"));
  const Model loaded = System::choose(catalog, at("model")).model();
  EXPECT_EQ(loaded.hash(), model.hash());
  EXPECT_EQ(loaded.recipe().full_text(), model.recipe().full_text());
  EXPECT_EQ(loaded.parameters().labelled, model.parameters().labelled);
  EXPECT_EQ(loaded.provenance().seed, 9);

  const std::string bytes = read_file(at("model"), 1 << 20);
  const auto loading = [&](const std::string& content) {
    write_text(at("changed"), content);
    return [&] { return Model::load(at("changed")); };
  };
  for (std::size_t i = 0; i < bytes.size(); i += 3) {
    std::string changed = bytes;
    changed[i] ^= 4;
    EXPECT_THAT(loading(changed), testing::Throws<Error>()) << i;
    EXPECT_THAT(loading(bytes.substr(0, i)), testing::Throws<Error>()) << i;
  }
  std::string newer = bytes;
  newer[newer.find("coverseek_format") + 19] = '3';
  EXPECT_THAT(loading(newer), fails_with("format version 3"));
}

TEST_F(Models, TheDefaultIsSeekUnlessOneImportedSetIsAllThereIs) {
  EXPECT_EQ(System::choose(catalog).name(), "seek");
  on_a_line({{"a", 0}});
  EXPECT_EQ(System::choose(catalog).name(), "line");
  import_vectors(catalog, "plane", {"a"}, Matrix<float>(1, 2));
  EXPECT_THAT([&] { System::choose(catalog); }, fails_with("line, plane"));
  add({track("b")});
  EXPECT_EQ(System::choose(catalog).name(), "seek");
  EXPECT_THAT([&] { System::choose(catalog, "modle.safetensors"); }, fails_with("not a file"));
}

}  // namespace
}  // namespace coverseek
