#include "coverseek/papers.hpp"

#include <map>

#include "catalog/names.hpp"
#include "coverseek/train.hpp"

namespace coverseek {
namespace {

// Paper 1 counts 2,045 atoms in its largest dictionary, where no cluster of ours is empty.
constexpr PublishedRow published_rows[] = {
    {Protocol::training_list, "ftm", "ftm", 8.91, 3097},
    {Protocol::training_list, "sparse 128", "sparse,atoms=128", 3.44, 3248},
    {Protocol::training_list, "sparse 512", "sparse,atoms=512", 4.54, 3154},
    {Protocol::training_list, "sparse 1024", "sparse,atoms=1024", 4.92, 3112},
    {Protocol::training_list, "sparse 2048", "sparse", 5.51, 3026},
    {Protocol::training_list, "ftm-lda 50", "ftm-lda,chain=lda:50+unit", 5.35, 3666},
    {Protocol::training_list, "ftm-lda 100", "ftm-lda,chain=lda:100+unit", 9.85, 3034},
    {Protocol::training_list, "ftm-lda 200", "ftm-lda", 14.31, 2434},
    {Protocol::training_list, "klda 50", "klda", 9.05, 3249},
    {Protocol::training_list, "klda 100", "klda,chain=lda:100+unit", 17.35, 2539},
    {Protocol::training_list, "klda 200", "klda,chain=lda:200+unit", 28.51, 1844},

    {Protocol::whole_dataset, "k-pca-lda", "k-pca-lda", 12.76, 338882},
    {Protocol::whole_dataset, "klda 50", "klda", 13.41, 343522},
    {Protocol::whole_dataset, "klda 200", "klda,chain=lda:200+unit", 0.83, 398005},
    {Protocol::whole_dataset, "ftm-pca 50", "ftm-pca,chain=unit+pca:50", 1.99, 173117},
    {Protocol::whole_dataset, "ftm-pca 200", "ftm-pca", 2.95, 180304},
    {Protocol::whole_dataset, "kpl 50", "kpl,chain=compress+kmeans:4096+pca:100+lda:50", 5.92,
     128322, Metric::cosine},
    {Protocol::whole_dataset, "kpl 100", "kpl", 7.06, 144217, Metric::cosine},

    {Protocol::test_list, "pooled 2D-FMC", "kpl,chain=compress", 13.03, 1054},
    {Protocol::test_list, "with PCA", "kpl,chain=compress+pca:100", 15.05, 956},
    {Protocol::test_list, "with PCA and LDA", "kpl,chain=compress+pca:100+lda:100", 16.49, 1251},
    {Protocol::test_list, "kpl, Euclidean", "kpl", 20.78, 1038},
    {Protocol::test_list, "kpl, cosine", "kpl", 24.20, 764, Metric::cosine},
    {Protocol::test_list, "kpl, Manhattan", "kpl", 19.33, 1113, Metric::manhattan},

    {Protocol::triplets, "ftm", "ftm", 82.0},
    {Protocol::triplets, "sparse 2048", "sparse", 81.2},
    {Protocol::triplets, "klda 200", "klda,chain=lda:200+unit", 94.4},
};

/// By recipe.
std::map<std::string_view, Model> train_published(const Catalog& catalog,
                                                  const TrainOptions& options,
                                                  const Runtime& runtime) {
  std::vector<std::string_view> texts;
  std::vector<Recipe> recipes;
  for (const PublishedRow& row : published_rows) {
    if (std::ranges::find(texts, row.recipe) != texts.end()) continue;
    Recipe& recipe = recipes.emplace_back(Recipe::parse(texts.emplace_back(row.recipe)).yielding());
    if (recipe.has(Stage::Kind::lda)) recipe.shrinkage = 0;
  }
  std::map<std::string_view, Model> models;
  for (const Model& model : train(catalog, recipes, options, runtime))
    models.emplace(texts[models.size()], model);
  return models;
}

/// The rows are of one protocol.
void score_rows(const Catalog& catalog, const PaperLists& lists, std::span<RerunRow* const> rows,
                const Runtime& runtime) {
  std::vector<System> systems;
  for (const RerunRow* row : rows) systems.push_back(row->system);
  auto record = [row = rows.begin()](const Coverage& coverage, std::size_t tests, double share,
                                     double rank) mutable {
    **row = {(*row)->published, (*row)->system, coverage, tests, 100 * share, rank};
    ++row;
  };
  const Protocol protocol = rows[0]->published.protocol;
  if (protocol == Protocol::triplets) {
    for (const auto& [coverage, tests, right] :
         evaluate(catalog, systems, lists.triplets, {}, runtime))
      record(coverage, tests, static_cast<double>(right) / static_cast<double>(tests), 0);
    return;
  }
  const Cliques& cliques = protocol == Protocol::training_list ? lists.training : lists.test;
  EvalOptions options{.explained = 0};
  if (protocol != Protocol::whole_dataset) options.only = all_names(cliques);
  for (const auto& [coverage, scores, queries] :
       evaluate(catalog, systems, cliques, options, runtime))
    record(coverage, queries.size(), scores.map, scores.average_rank);
}

}  // namespace

void rerun_papers(const Catalog& catalog, const PaperLists& lists, std::uint64_t seed,
                  const std::function<void(std::span<const RerunRow>)>& sink,
                  const Runtime& runtime) {
  // These fail now, and not after the training, if the catalog has nothing to score.
  const System ftm[] = {Model(Recipe::parse("ftm"))};
  evaluate(catalog, ftm, lists.test, {.only = all_names(lists.test), .explained = 0}, runtime);
  if (!lists.triplets.empty()) evaluate(catalog, ftm, lists.triplets, {}, runtime);

  const auto models = train_published(
      catalog, {.cliques = lists.training, .exclude = all_names(lists.test), .seed = seed},
      runtime);
  using enum Protocol;
  for (const Protocol protocol : {training_list, triplets, test_list, whole_dataset}) {
    if (protocol == triplets && lists.triplets.empty()) continue;
    std::vector<RerunRow> rows;
    for (const PublishedRow& row : published_rows) {
      if (row.protocol == protocol)
        rows.push_back({row, System(models.at(row.recipe)).with({row.metric})});
    }
    // Rows with the same window are scored together, since they drop the same short tracks.
    std::map<std::size_t, std::vector<RerunRow*>> by_window;
    for (RerunRow& row : rows) by_window[row.system.model().recipe().window].push_back(&row);
    for (const auto& [window, together] : by_window) score_rows(catalog, lists, together, runtime);
    sink(rows);
  }
}

}  // namespace coverseek
