#include <nanobind/stl/tuple.h>

#include "choices.hpp"
#include "coverseek/report.hpp"
#include "jobs.hpp"

namespace coverseek::python {
namespace {

/// Python's `Evaluation`, which keeps its model for the report.
struct Evaluated : Scores {
  Coverage coverage;
  std::vector<QueryRanks> queries;
  System model;
};

using Trio = std::tuple<std::string, std::string, std::string>;

std::vector<Evaluated> evaluate_models(
    const CatalogFolder& folder, const ListChoice<Cliques>& cliques,
    const std::vector<ModelChoice>& choices, const MaybeNames& only, const MaybeCliques& duplicates,
    const Depth& rerank, const std::optional<std::string>& metric, const MaybeJobs& jobs) {
  return run(jobs, [&](const Runtime& runtime) {
    const Catalog catalog = folder.open();
    std::vector<System> models;
    for (const ModelChoice& choice : choices)
      models.push_back(system_of(choice, catalog, {rerank, metric}));
    const EvalOptions options{names_of(only, runtime),
                              cliques_of(duplicates, runtime).value_or(Cliques())};
    std::vector<Evaluated> results;
    std::vector<Coverage> coverages;
    for (auto& [coverage, scores, queries] :
         evaluate(catalog, models, list_of(cliques, read_cliques, runtime), options, runtime)) {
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
      evaluate_models(folder, cliques, {model}, only, duplicates, rerank, metric, jobs)[0]);
}

TripletEvaluation evaluate_trios(const CatalogFolder& folder,
                                 const ListChoice<std::vector<Trio>>& list,
                                 const ModelChoice& model, const Depth& rerank,
                                 const std::optional<std::string>& metric, const MaybeJobs& jobs) {
  return run(jobs, [&](const Runtime& runtime) {
    std::vector<Triplet> triplets;
    if (const Path* path = std::get_if<Path>(&list)) {
      triplets = read_triplets(*path, runtime);
    } else {
      for (const auto& [query, cover, other] : std::get<0>(list))
        triplets.push_back({query, cover, other});
    }
    const Catalog catalog = folder.open();
    return evaluate(catalog, std::array{system_of(model, catalog, {rerank, metric})}, triplets, {},
                    runtime)[0];
  });
}

void report_on(const CatalogFolder& folder, const std::vector<Evaluated>& results, const Path& path,
               const MaybeJobs& jobs) {
  run(jobs, [&](const Runtime& runtime) {
    std::vector<System> models;
    std::vector<Evaluation> evaluations;
    for (const Evaluated& result : results) {
      models.push_back(result.model);
      evaluations.push_back({result.coverage, result, result.queries});
    }
    write_report(folder.open(), models, evaluations, path, runtime);
  });
}

void bind_scores(nb::module_& module) {
  nb::class_<Coverage>(module, "Coverage", "What a score was computed on.")
      .def_ro("candidates", &Coverage::candidates,
              "The tracks ranked; each query faces the others.")
      .def_ro("listed", &Coverage::listed, "The tracks in the list.")
      .def_ro("absent", &Coverage::absent, "Of those, the ones that are not in the catalog.")
      .def_ro("dropped", &Coverage::dropped, "Of those, the ones with no vector.")
      .def_ro("trained_on", &Coverage::trained_on,
              "The queries whose clique the model was trained on.")
      .def_ro("identical", &Coverage::identical,
              "The queries with a cover that has the very same chroma.")
      .def_ro("rerank", &Coverage::rerank, "How many candidates each query was aligned with.")
      .def_ro("device", &Coverage::device, R"("cpu" or "cuda".)")
      .def("__repr__",
           shows({"candidates", "listed", "absent", "dropped", "trained_on", "rerank", "device"}));

  nb::class_<QueryRanks>(module, "QueryRanks", "Where one query ranked its covers.")
      .def_ro("id", &QueryRanks::id, "The query.")
      .def_ro("clique", &QueryRanks::clique, "Its clique's place in the list.")
      .def_ro("ranks", &QueryRanks::ranks, "Ascending, from 1.")
      .def("__repr__", shows({"id", "ranks"}));

  nb::class_<Evaluated>(module, "Evaluation", "One model's scores on a list of covers.")
      .def_ro("map", &Scores::map, "Mean average precision.")
      .def_ro("map_interval", &Scores::map_interval, "Its 95% interval, by bootstrap over cliques.")
      .def_ro("mrr", &Scores::mrr, "Mean reciprocal rank of the first cover.")
      .def_ro("precision_at", &Scores::precision_at, "For k of 1 and 10.")
      .def_ro("average_rank", &Scores::average_rank, "Over all pairs of a query and a cover.")
      .def_ro("average_rank_per_query", &Scores::average_rank_per_query,
              "The mean of the queries' means.")
      .def_ro("mean_first_rank", &Scores::mean_first_rank, "Of the first cover.")
      .def_ro("coverage", &Evaluated::coverage, "What was scored, and what was missing.")
      .def_ro("queries", &Evaluated::queries, "Each query's ranks.")
      .def_ro("model", &Evaluated::model, "The model that was scored.")
      .def("__repr__", shows({"map", "map_interval", "mrr", "coverage"}));

  nb::class_<TripletEvaluation>(module, "TripletEvaluation", "One model's score on triplets.")
      .def_ro("triplets", &TripletEvaluation::triplets,
              "Those whose three tracks all have a vector.")
      .def_ro("right", &TripletEvaluation::right, "Those in which the cover beats the other track.")
      .def_ro("coverage", &TripletEvaluation::coverage, "What was scored, and what was missing.")
      .def("__repr__", shows({"triplets", "right", "coverage"}));
}

}  // namespace

void bind_evaluation(nb::module_& module) {
  bind_scores(module);
  const auto as_job = [](auto read) {
    return [read](const Path& path) { return run({}, std::bind_front(read, path)); };
  };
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
  module.def(
      "write_report", report_on, "catalog"_a, "evaluations"_a, "path"_a, nb::kw_only(),
      "runtime"_a = nb::none(),
      "Writes one HTML page with the scores, charts, a map of the vectors and the worst queries.");
  module.def(
      "read_cliques", as_job(read_cliques), "path"_a,
      "Reads a SecondHandSongs list, a CSV file of work_id and track_id, or Da-TACOS metadata.");
  module.def("read_names", as_job(read_names), "path"_a,
             "The tracks of such a list, or of a file with a name on each line.");
}

}  // namespace coverseek::python
