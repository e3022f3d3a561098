#include <nanobind/stl/tuple.h>

#include "coverseek/report.hpp"
#include "evaluated.hpp"
#include "jobs.hpp"
#include "results.hpp"

namespace coverseek::python {
namespace {

std::vector<Evaluated> evaluate_models(const CatalogFolder& folder,
                                       const ListChoice<Cliques>& cliques,
                                       const Several<ModelChoice>& choices, const MaybeNames& only,
                                       const MaybeCliques& duplicates, const Depth& rerank,
                                       const std::optional<std::string>& metric,
                                       const MaybeJobs& jobs) {
  return run(jobs, [&](const Runtime& runtime) {
    const Catalog catalog = folder.open();
    std::vector<System> models;
    for (const ModelChoice& choice : choices)
      models.push_back(system_of(choice, catalog, {rerank, metric}));
    const EvalOptions options{list_of(only, runtime),
                              list_of(duplicates, runtime).value_or(Cliques())};
    std::vector<Evaluated> results;
    std::vector<Coverage> coverages;
    for (auto& [coverage, scores, queries] :
         evaluate(catalog, models, cliques.read(runtime), options, runtime)) {
      results.push_back(
          {scores, coverages.emplace_back(coverage), std::move(queries), models[results.size()]});
    }
    for (const std::string& caveat :
         caveats(std::vector<Contender>(models.begin(), models.end()), coverages))
      runtime.notice(caveat);
    return results;
  });
}

Evaluated evaluate_model(const CatalogFolder& folder, const ListChoice<Cliques>& cliques,
                         const ModelChoice& model, const MaybeNames& only,
                         const MaybeCliques& duplicates, const Depth& rerank,
                         const std::optional<std::string>& metric, const MaybeJobs& jobs) {
  return std::move(
      evaluate_models(folder, cliques, Several(model), only, duplicates, rerank, metric, jobs)[0]);
}

TripletEvaluation evaluate_trios(const CatalogFolder& folder, const ListChoice<Triplets>& list,
                                 const ModelChoice& model, const Depth& rerank,
                                 const std::optional<std::string>& metric, const MaybeJobs& jobs) {
  return run(jobs, [&](const Runtime& runtime) {
    const Catalog catalog = folder.open();
    return evaluate(catalog, std::array{system_of(model, catalog, {rerank, metric})},
                    list.read(runtime), {}, runtime)[0];
  });
}

void bind_scores(nb::module_& module) {
  ResultClass<Coverage>(module, "Coverage", "What a score was computed on.")
      .field("candidates", &Coverage::candidates, "The tracks ranked; each query faces the others.")
      .field("listed", &Coverage::listed, "The tracks in the list.")
      .field("absent", &Coverage::absent, "Of those, the ones that are not in the catalog.")
      .field("dropped", &Coverage::dropped, "Of those, the ones with no vector.")
      .field("trained_on", &Coverage::trained_on,
             "The queries whose clique the model was trained on.")
      .field("identical", &Coverage::identical,
             "The queries with a cover that has the very same chroma.")
      .field("rerank", &Coverage::rerank, "How many candidates each query was aligned with.")
      .field("device", &Coverage::device, R"("cpu" or "cuda".)")
      .finish({"candidates", "listed", "absent", "dropped", "trained_on", "rerank", "device"});

  ResultClass<QueryRanks>(module, "QueryRanks", "Where one query ranked its covers.")
      .field("id", &QueryRanks::id, "The query.")
      .field("clique", &QueryRanks::clique, "Its clique's place in the list.")
      .field("ranks", &QueryRanks::ranks, "Ascending, from 1.")
      .finish({"id", "ranks"});

  ResultClass<Evaluated>(module, "Evaluation", "One model's scores on a list of covers.")
      .field("map", &Scores::map, "Mean average precision.")
      .field("map_interval", &Scores::map_interval, "Its 95% interval, by bootstrap over cliques.")
      .field("mrr", &Scores::mrr, "Mean reciprocal rank of the first cover.")
      .field("precision_at", &Scores::precision_at, "For k of 1 and 10.")
      .field("average_rank", &Scores::average_rank, "Over all pairs of a query and a cover.")
      .field("average_rank_per_query", &Scores::average_rank_per_query,
             "The mean of the queries' means.")
      .field("mean_first_rank", &Scores::mean_first_rank, "Of the first cover.")
      .field("coverage", &Evaluated::coverage, "What was scored, and what was missing.")
      .field("queries", &Evaluated::queries, "Each query's ranks.")
      .field("model", &Evaluated::model, "The model that was scored.")
      .finish({"map", "map_interval", "mrr", "coverage"});

  ResultClass<TripletEvaluation>(module, "TripletEvaluation", "One model's score on triplets.")
      .field("triplets", &TripletEvaluation::triplets,
             "Those whose three tracks all have a vector.")
      .field("right", &TripletEvaluation::right, "Those in which the cover beats the other track.")
      .field("coverage", &TripletEvaluation::coverage, "What was scored, and what was missing.")
      .finish({"triplets", "right", "coverage"});
}

}  // namespace

void bind_evaluation(nb::module_& module) {
  bind_scores(module);
  const auto define = [&](auto function, const auto& models, const char* doc) {
    module.def("evaluate", function, "catalog"_a, "cliques"_a, models, nb::kw_only(),
               "only"_a = nb::none(), "duplicates"_a = nb::none(), "rerank"_a = nb::none(),
               "metric"_a = nb::none(), "runtime"_a = nb::none(), doc);
  };
  define(evaluate_model, "model"_a = nb::none(),
         R"(Scores a model on the versions of each work, ranked as a search would rank them.

A query's `duplicates` are left out of its ranking.)");
  define(evaluate_models, "models"_a,
         "Scores several models, on the tracks that all have a vector for.");
  module.def("evaluate_triplets", evaluate_trios, "catalog"_a, "triplets"_a, "model"_a = nb::none(),
             nb::kw_only(), "rerank"_a = nb::none(), "metric"_a = nb::none(),
             "runtime"_a = nb::none(),
             "Scores a model on triplets of a query, its cover and another track.");
}

}  // namespace coverseek::python
