#include "evaluated.hpp"
#include "jobs.hpp"

namespace coverseek::python {
namespace {

using MaybeText = std::optional<std::string>;

/// The catalog and the models of one call, opened inside its job.
struct Contest {
  Contest(const MaybeCatalog& folder, const std::vector<ScoredChoice>& choices,
          const Ranking& ranking)
      : catalog(open_any(folder)) {
    for (const ScoredChoice& choice : choices)
      contenders.push_back(contender_of(models.emplace_back(resolve(choice, ranking))));
    if ((ranking.rerank || ranking.metric) && std::ranges::none_of(contenders, &Contender::system))
      throw UsageError("metric and rerank are settings of a model, not of Distances");
  }

  [[nodiscard]] Scored resolve(const ScoredChoice& choice, const Ranking& ranking) const {
    const auto given = choice.value_or(Path());
    if (const auto* matrix = std::get_if<GivenDistances>(&given)) return *matrix;
    if (!catalog) throw UsageError("a model needs a catalog; only Distances need none");
    const Path* text = std::get_if<Path>(&given);
    return system_of(text != nullptr ? ModelChoice(*text) : std::get<System>(given), *catalog,
                     ranking);
  }

  std::optional<Catalog> catalog;
  std::vector<Scored> models;
  std::vector<Contender> contenders;
};

Cliques pairs_of(const EvalOptions& options) {
  Cliques pairs;
  if (options.queries && options.references)
    pairs = paired_cliques(*options.queries, *options.references);
  if (pairs.empty()) {
    throw UsageError(
        "without cliques, each query is a cover of the reference in its place, so queries and "
        "references must be of one length, with no track twice");
  }
  return pairs;
}

std::vector<Evaluated> evaluate_models(const MaybeCatalog& folder, const MaybeCliques& cliques,
                                       const Several<ScoredChoice>& choices, const MaybeNames& only,
                                       const MaybeNames& queries, const MaybeNames& references,
                                       const MaybeCliques& duplicates, const Depth& rerank,
                                       const MaybeText& metric, const MaybeJobs& jobs) {
  return run(jobs, [&](const Runtime& runtime) {
    const auto [catalog, models, contenders] = Contest(folder, choices, {rerank, metric});
    const ListReader reader = list_reader(catalog, contenders, runtime);
    const EvalOptions options{
        .only = list_of(only, runtime, reader),
        .duplicates = list_of(duplicates, runtime, reader).value_or(Cliques()),
        .queries = list_of(queries, runtime, reader),
        .references = list_of(references, runtime, reader)};
    const Cliques works = cliques ? cliques->read(runtime, reader) : pairs_of(options);
    std::vector<Evaluated> results;
    std::vector<Coverage> coverages;
    for (auto& [coverage, scores, ranks] : evaluate(catalog, contenders, works, options, runtime)) {
      results.push_back(
          {scores, coverages.emplace_back(coverage), std::move(ranks), models[results.size()]});
    }
    for (const std::string& caveat : caveats(contenders, coverages)) runtime.notice(caveat);
    return results;
  });
}

Evaluated evaluate_model(const MaybeCatalog& folder, const MaybeCliques& cliques,
                         const ScoredChoice& model, const MaybeNames& only,
                         const MaybeNames& queries, const MaybeNames& references,
                         const MaybeCliques& duplicates, const Depth& rerank,
                         const MaybeText& metric, const MaybeJobs& jobs) {
  return std::move(evaluate_models(folder, cliques, Several(model), only, queries, references,
                                   duplicates, rerank, metric, jobs)[0]);
}

TripletsEvaluated evaluate_triplets(const MaybeCatalog& folder, const ListChoice<Triplets>& list,
                                    const ScoredChoice& model, const Depth& rerank,
                                    const MaybeText& metric, const MaybeJobs& jobs) {
  return run(jobs, [&](const Runtime& runtime) {
    const auto [catalog, models, contenders] = Contest(folder, {model}, {rerank, metric});
    return TripletsEvaluated{evaluate(catalog, contenders, list.read(runtime), {}, runtime)[0],
                             models[0]};
  });
}

void write_matrix(const MaybeCatalog& folder, const Path& path, const ScoredChoice& model,
                  const MaybeNames& only, const MaybeNames& queries, const MaybeNames& references,
                  const Depth& rerank, const MaybeText& metric, const MaybeJobs& jobs) {
  run(jobs, [&](const Runtime& runtime) {
    const auto [catalog, models, contenders] = Contest(folder, {model}, {rerank, metric});
    const ListReader reader = list_reader(catalog, contenders, runtime);
    write_distances(catalog, contenders[0], path,
                    {.only = list_of(only, runtime, reader),
                     .queries = list_of(queries, runtime, reader),
                     .references = list_of(references, runtime, reader)},
                    runtime);
  });
}

}  // namespace

void bind_evaluation(nb::module_& module) {
  const auto define = [&](auto function, const auto& models, const char* doc) {
    module.def("evaluate", function, "catalog"_a.none(), "cliques"_a.none(), models, nb::kw_only(),
               "only"_a = nb::none(), "queries"_a = nb::none(), "references"_a = nb::none(),
               "duplicates"_a = nb::none(), "rerank"_a = nb::none(), "metric"_a = nb::none(),
               "runtime"_a = nb::none(), doc);
  };
  define(evaluate_model, "model"_a = nb::none(),
         R"(Scores a model or `Distances` on the versions of each work. `Distances` need no catalog.

Only `queries` are scored, and only `references` are ranked; by default, all tracks are both. If
`cliques` is None, each query is a cover of the reference in its place. A query's `duplicates` are
left out of its ranking.)");
  define(evaluate_models, "models"_a, "Scores several, on the tracks that all of them have.");
  module.def("evaluate_triplets", evaluate_triplets, "catalog"_a.none(), "triplets"_a,
             "model"_a = nb::none(), nb::kw_only(), "rerank"_a = nb::none(),
             "metric"_a = nb::none(), "runtime"_a = nb::none(),
             "Scores a model or `Distances` on triplets of a query, its cover and another track.");
  module.def("write_distances", write_matrix, "catalog"_a.none(), "path"_a, "model"_a = nb::none(),
             nb::kw_only(), "only"_a = nb::none(), "queries"_a = nb::none(),
             "references"_a = nb::none(), "rerank"_a = nb::none(), "metric"_a = nb::none(),
             "runtime"_a = nb::none(),
             R"(Writes a model's queries × references matrix, which has its ranking and its ties.

A path that ends in .npy gets float64, with two lists of ids beside it. Any other gets MIREX's format.)");
  module.def(
      "write_per_query",
      [](const Several<Evaluated>& results, const Path& path) {
        run({}, [&](const Runtime&) {
          const auto [contenders, evaluations] = EvaluationList(results);
          write_per_query(contenders, evaluations, path);
        });
      },
      "evaluations"_a, "path"_a, "Writes CSV with a row for each model and query.");
}

}  // namespace coverseek::python
