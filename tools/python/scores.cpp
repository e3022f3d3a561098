// The results of evaluations.

#include "evaluated.hpp"
#include "results.hpp"

namespace coverseek::python {
namespace {

/// Python's `Differences`, which says what was compared.
struct NamedDifferences : Differences {
  std::string model;
  std::string baseline;
};

void bind_parts(nb::module_& module) {
  ResultClass<Coverage>(module, "Coverage", "What a score was computed on.")
      .field("candidates", &Coverage::candidates,
             "The tracks ranked; each query faces all but itself.")
      .field("listed", &Coverage::listed, "The tracks in the list.")
      .field("absent", &Coverage::absent, "Of those, the ones that are not in the catalog.")
      .field("first_absent", &Coverage::first_absent, "One of those, or empty.")
      .field("dropped", &Coverage::dropped, "Of the listed tracks, the ones with no vector.")
      .field("trained_on", &Coverage::trained_on,
             "The queries whose clique the model was trained on.")
      .field("identical", &Coverage::identical,
             "The queries with a cover that has the very same chroma.")
      .field("looks_reversed", &Coverage::looks_reversed,
             "Whether a matrix puts most covers farther than other tracks.")
      .field("rerank", &Coverage::rerank, "How many candidates each query was aligned with.")
      .field("device", &Coverage::device, R"("cpu" or "cuda".)")
      .finish({"candidates", "listed", "absent", "dropped", "trained_on", "rerank", "device"},
              {"rerank", "device", "candidates", "listed", "absent", "dropped", "trained_on",
               "identical"});

  ResultClass<QueryRanks>(module, "QueryRanks", "Where one query ranked its covers.")
      .field("id", &QueryRanks::id, "The query.")
      .field("clique", &QueryRanks::clique, "Its clique's place in the list.")
      .field("ranks", &QueryRanks::ranks, "Ascending, from 1.")
      .field("ranked", &QueryRanks::ranked, "The length of its ranking.")
      .field("rivals", &QueryRanks::rivals,
             "For one of the ten worst queries, the first few tracks that beat a cover.")
      .property("average_precision", &QueryRanks::average_precision, "Its part of `map`.")
      .property("reciprocal_rank", &QueryRanks::reciprocal_rank, "Its part of `mrr`.")
      .property(
          "first_rank", [](const QueryRanks& self) { return self.ranks.at(0); },
          "The rank of its first cover.")
      .property("average_rank", &QueryRanks::average_rank, "The mean of `ranks`.")
      .property("normalized_average_rank", &QueryRanks::normalized_average_rank,
                "The percentage of other works' tracks that come before a cover, on average.")
      .finish({"id", "ranks"}, {{"id", "query"},
                                "clique",
                                {"ranks", "covers", length},
                                "average_precision",
                                "reciprocal_rank",
                                "first_rank",
                                "average_rank",
                                "normalized_average_rank",
                                "ranks"});
}

void bind_differences(nb::module_& module) {
  ResultClass<Difference>(module, "Difference", "One score less another.")
      .field("value", &Difference::value, "The difference itself.")
      .field("interval", &Difference::interval,
             "Its 95% interval, by a bootstrap that draws the same cliques for both.")
      .finish({"value", "interval"},
              {"value", {"interval", "low", part(0)}, {"interval", "high", part(1)}});

  ResultClass<NamedDifferences>(module, "Differences", "A model's scores less a baseline's.")
      .field("model", &NamedDifferences::model, "The model's name.")
      .field("baseline", &NamedDifferences::baseline, "The baseline's name.")
      .field("map", &Differences::map, "Above 0 if the model is better.")
      .field("mrr", &Differences::mrr, "Above 0 if the model is better.")
      .field("mean_first_rank", &Differences::mean_first_rank, "Below 0 if the model is better.")
      .field("normalized_average_rank", &Differences::normalized_average_rank,
             "Below 0 if the model is better.")
      .finish({"model", "baseline", "map"},
              {"model",
               "baseline",
               {"map", "map_"},
               {"mrr", "mrr_"},
               {"mean_first_rank", "mean_first_rank_"},
               {"normalized_average_rank", "normalized_average_rank_"}});

  module.def(
      "differences",
      [](const Evaluated& evaluation, const Evaluated& baseline) {
        return NamedDifferences{differences(evaluation.evaluation(), baseline.evaluation()),
                                contender_of(evaluation.model).name(),
                                contender_of(baseline.model).name()};
      },
      "evaluation"_a, "baseline"_a, nb::call_guard<nb::gil_scoped_release>(),
      "The scores of one evaluation less those of another on the same queries, with intervals.");
}

}  // namespace

void bind_scores(nb::module_& module) {
  bind_parts(module);
  const Column name{"model", "model", part("name")}, metric{"model", "metric", part("metric")};

  ResultClass<Evaluated>(module, "Evaluation", "One model's scores on a list of covers.")
      .field("map", &Scores::map, "Mean average precision.")
      .field("map_interval", &Scores::map_interval, "Its 95% interval, by bootstrap over cliques.")
      .field("mrr", &Scores::mrr, "Mean reciprocal rank of the first cover.")
      .field("precision_at", &Scores::precision_at, "For k of 1 and 10.")
      .field("recall_at", &Scores::recall_at, "For k of 1, 10 and 100.")
      .field("average_rank", &Scores::average_rank, "Over all pairs of a query and a cover.")
      .field("average_rank_per_query", &Scores::average_rank_per_query,
             "The mean of the queries' means.")
      .field("mean_first_rank", &Scores::mean_first_rank, "MR1, the mean rank of the first cover.")
      .field("normalized_average_rank", &Scores::normalized_average_rank,
             "NAR, in percent: 0 is perfect, and 50 is chance.")
      .field("coverage", &Evaluated::coverage, "What was scored, and what was missing.")
      .field("queries", &Evaluated::queries, "Each query's ranks and scores.")
      .field("model", &Evaluated::model, "The model or the matrix that was scored.")
      .finish({"model", "map", "map_interval", "mrr", "coverage"},
              {name,
               metric,
               {"queries", "queries", length},
               "map",
               {"map_interval", "map_low", part(0)},
               {"map_interval", "map_high", part(1)},
               "mrr",
               {"precision_at", "precision_at_1", part(1)},
               {"precision_at", "precision_at_10", part(10)},
               {"recall_at", "recall_at_1", part(1)},
               {"recall_at", "recall_at_10", part(10)},
               {"recall_at", "recall_at_100", part(100)},
               "mean_first_rank",
               "average_rank",
               "average_rank_per_query",
               "normalized_average_rank",
               "coverage"});

  ResultClass<TripletsEvaluated>(module, "TripletEvaluation", "One model's score on triplets.")
      .field("triplets", &TripletEvaluation::triplets,
             "Those whose three tracks all have a vector.")
      .field("right", &TripletEvaluation::right, "Those in which the cover beats the other track.")
      .field("coverage", &TripletEvaluation::coverage, "What was scored, and what was missing.")
      .field("model", &TripletsEvaluated::model, "The model or the matrix that was scored.")
      .finish({"model", "triplets", "right", "coverage"},
              {name, metric, "triplets", "right", "coverage"});

  bind_differences(module);
}

}  // namespace coverseek::python
