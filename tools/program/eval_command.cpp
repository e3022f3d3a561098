#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "coverseek/report.hpp"

namespace coverseek::program {
namespace {

/// Prints the records, or the table with its caveats under it. `tests` is what was scored.
template <class Result>
void print_scores(std::span<const System> systems, std::span<const Result> results,
                  std::span<const Record> records, const std::string& tests, const Table& table,
                  Format format) {
  if (format != Format::table) return print_records(records, format);
  const Coverage& coverage = results[0].coverage;
  print(
      fmt::format("{} among {}\n\n{}", tests, counted(coverage.candidates, "track"), table.text()));
  std::vector<Coverage> coverages;
  for (const Result& result : results) coverages.push_back(result.coverage);
  std::string notes;
  for (const std::string& caveat : caveats(systems, coverages))
    notes += printable_text(caveat) + '\n';
  if (!notes.empty()) print('\n' + notes);
}

void print_triplets(std::span<const System> systems, std::span<const TripletEvaluation> results,
                    Format format) {
  std::vector<Record> records;
  Table table("llrlrr");
  table.add({"model", "metric", "rerank", "device", "right", "accuracy"});
  for (std::size_t i = 0; i < systems.size(); ++i) {
    const auto& [coverage, triplets, right] = results[i];
    const double accuracy = static_cast<double>(right) / static_cast<double>(triplets);
    records.push_back(with_context(
        {{"triplets", triplets}, {"right", right}, {"accuracy", accuracy}}, systems[i], coverage));
    table.add({systems[i].name(), std::string(to_string(systems[i].settings().metric)),
               std::to_string(coverage.rerank), coverage.device, std::to_string(right),
               fmt::format("{:.3f}", accuracy)});
  }
  print_scores(systems, results, records, counted(results[0].triplets, "triplet"), table, format);
}

}  // namespace

Record with_context(Record record, const System& system, const Coverage& coverage) {
  record.update({{"candidates", coverage.candidates},
                 {"listed", coverage.listed},
                 {"missing", coverage.absent + coverage.dropped},
                 {"absent", coverage.absent},
                 {"dropped", coverage.dropped},
                 {"trained_on", coverage.trained_on},
                 {"model", system.name()},
                 {"metric", to_string(system.settings().metric)},
                 {"rerank", coverage.rerank},
                 {"device", coverage.device},
                 {"identical", coverage.identical}});
  return record;
}

void print_evaluations(std::span<const System> systems, std::span<const Evaluation> evaluations,
                       Format format) {
  std::vector<Record> records;
  Table table("llrlrrrrrr");
  table.add({"model", "metric", "rerank", "device", "MAP", "95% interval", "MRR", "P@1", "P@10",
             "average rank"});
  for (std::size_t i = 0; i < systems.size(); ++i) {
    const auto& [coverage, scores, queries] = evaluations[i];
    Record precisions;
    for (const auto& [k, precision] : scores.precision_at)
      precisions[std::to_string(k)] = precision;
    records.push_back(with_context({{"queries", queries.size()},
                                    {"map", scores.map},
                                    {"map_interval", scores.map_interval},
                                    {"average_rank", scores.average_rank},
                                    {"average_rank_per_query", scores.average_rank_per_query},
                                    {"mean_first_rank", scores.mean_first_rank},
                                    {"mrr", scores.mrr},
                                    {"precision_at", precisions}},
                                   systems[i], coverage));
    const auto share = [](double value) { return fmt::format("{:.4f}", value); };
    table.add({systems[i].name(), std::string(to_string(systems[i].settings().metric)),
               std::to_string(coverage.rerank), coverage.device, share(scores.map),
               fmt::format("{:.3f}", fmt::join(scores.map_interval, "–")), share(scores.mrr),
               share(scores.precision_at.at(1)), share(scores.precision_at.at(10)),
               fmt::format("{:.1f}", scores.average_rank)});
  }
  print_scores(systems, evaluations, records,
               counted(evaluations[0].queries.size(), "query", "queries"), table, format);
}

ExitStatus run_eval(const Arguments& arguments, const Runtime& runtime) {
  if (!arguments.cliques && !arguments.cliques_from_folders && !arguments.triplets) {
    throw UsageError("eval needs --cliques, --cliques-from-folders or --triplets");
  }
  const Catalog catalog = Catalog::open(arguments.catalog);
  check_report(arguments);
  std::vector<System> systems;
  for (const std::string& text : arguments.models)
    systems.push_back(chosen_system(text, arguments, catalog));
  if (systems.empty()) systems.push_back(chosen_system({}, arguments, catalog));
  EvalOptions options{.only = only_list(arguments, runtime)};
  if (arguments.duplicates) options.duplicates = read_cliques(*arguments.duplicates, runtime);
  if (arguments.triplets) {
    print_triplets(
        systems,
        evaluate(catalog, systems, read_triplets(*arguments.triplets, runtime), options, runtime),
        arguments.format);
  } else {
    const Cliques cliques =
        arguments.cliques ? read_cliques(*arguments.cliques, runtime) : catalog.folder_cliques();
    const std::vector<Evaluation> evaluations =
        evaluate(catalog, systems, cliques, options, runtime);
    print_evaluations(systems, evaluations, arguments.format);
    if (arguments.report) write_report(catalog, systems, evaluations, *arguments.report, runtime);
  }
  return done;
}

}  // namespace coverseek::program
