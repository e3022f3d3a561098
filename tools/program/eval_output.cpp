// The tables and records of `eval`.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "coverseek/report.hpp"

namespace coverseek::program {
namespace {

/// Prints tables between a heading and their caveats. `tests` is what was scored.
template <class Result>
void print_tables(std::span<const Contender> contenders, std::span<const Result> results,
                  const std::string& tests, const std::string& tables) {
  print(fmt::format("{} among {}\n\n{}", tests, counted(results[0].coverage.candidates, "track"),
                    tables));
  std::vector<Coverage> coverages;
  for (const Result& result : results) coverages.push_back(result.coverage);
  std::string notes;
  for (const std::string& caveat : caveats(contenders, coverages))
    notes += printable_text(caveat) + '\n';
  if (!notes.empty()) print('\n' + notes);
}

Record by_depth(const std::map<std::size_t, double>& values) {
  Record record;
  for (const auto& [k, value] : values) record[std::to_string(k)] = value;
  return record;
}

Record difference_record(const Differences& all, const std::string& baseline) {
  Record record{{"from", baseline}};
  const auto add = [&](const std::string& key, const Difference& difference) {
    record[key] = difference.value;
    record[key + "_interval"] = difference.interval;
  };
  add("map", all.map);
  add("mrr", all.mrr);
  add("mean_first_rank", all.mean_first_rank);
  add("normalized_average_rank", all.normalized_average_rank);
  return record;
}

std::vector<Record> score_records(std::span<const Contender> contenders,
                                  std::span<const Evaluation> evaluations) {
  std::vector<Record> records;
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    const auto& [coverage, scores, queries] = evaluations[i];
    Record& record = records.emplace_back(
        with_context({{"queries", queries.size()},
                      {"map", scores.map},
                      {"map_interval", scores.map_interval},
                      {"average_rank", scores.average_rank},
                      {"average_rank_per_query", scores.average_rank_per_query},
                      {"mean_first_rank", scores.mean_first_rank},
                      {"mrr", scores.mrr},
                      {"precision_at", by_depth(scores.precision_at)}},
                     contenders[i], coverage));
    // Later keys come last, so that the columns of CSV keep their places.
    record["normalized_average_rank"] = scores.normalized_average_rank;
    record["recall_at"] = by_depth(scores.recall_at);
    if (contenders.size() == 1) continue;
    record["difference"] =
        difference_record(differences(evaluations[i], evaluations[0]), contenders[0].name());
  }
  return records;
}

std::string scores_table(std::span<const Contender> contenders,
                         std::span<const Evaluation> evaluations) {
  Table table("trrrrrrrr");
  table.add({"model", "MAP", "95% interval", "MRR", "P@1", "P@10", "MR1", "average rank", "NAR"});
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    const Scores& scores = evaluations[i].scores;
    const auto share = [](double value) { return fmt::format("{:.4f}", value); };
    table.add({contenders[i].name(), share(scores.map),
               fmt::format("{:.3f}", fmt::join(scores.map_interval, "–")), share(scores.mrr),
               share(scores.precision_at.at(1)), share(scores.precision_at.at(10)),
               fmt::format("{:.1f}", scores.mean_first_rank),
               fmt::format("{:.1f}", scores.average_rank),
               fmt::format("{:.2f}", scores.normalized_average_rank)});
  }
  return table.text();
}

/// What made each ranking, and how far its MAP is from the first one's.
std::string settings_table(std::span<const Contender> contenders,
                           std::span<const Evaluation> evaluations) {
  Table table("tlrlrr", true);
  table.add({"model", "metric", "rerank", "device", "MAP less the first's", "paired 95% interval"});
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    const Coverage& coverage = evaluations[i].coverage;
    std::vector<std::string> row{contenders[i].name(), contenders[i].metric(),
                                 std::to_string(coverage.rerank), coverage.device};
    if (i > 0) {
      const auto [value, interval] = differences(evaluations[i], evaluations[0]).map;
      row.push_back(fmt::format("{:+.4f}", value));
      row.push_back(fmt::format("{:+.3f}", fmt::join(interval, " to ")));
    }
    table.add(std::move(row));
  }
  return table.text();
}

}  // namespace

Record with_context(Record record, const Contender& contender, const Coverage& coverage) {
  record.update({{"candidates", coverage.candidates},
                 {"listed", coverage.listed},
                 {"missing", coverage.absent + coverage.dropped},
                 {"absent", coverage.absent},
                 {"dropped", coverage.dropped},
                 {"trained_on", coverage.trained_on},
                 {"model", contender.name()},
                 {"metric", contender.metric()},
                 {"rerank", coverage.rerank},
                 {"device", coverage.device},
                 {"identical", coverage.identical}});
  return record;
}

void print_evaluations(std::span<const Contender> contenders,
                       std::span<const Evaluation> evaluations, Format format) {
  if (format != Format::table) return print_records(score_records(contenders, evaluations), format);
  print_tables(
      contenders, evaluations, counted(evaluations[0].queries.size(), "query", "queries"),
      scores_table(contenders, evaluations) + '\n' + settings_table(contenders, evaluations));
}

void print_triplets(std::span<const Contender> contenders,
                    std::span<const TripletEvaluation> results, Format format) {
  std::vector<Record> records;
  Table table("tlrlrr");
  table.add({"model", "metric", "rerank", "device", "right", "accuracy"});
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    const auto& [coverage, triplets, right] = results[i];
    const double accuracy = static_cast<double>(right) / static_cast<double>(triplets);
    records.push_back(
        with_context({{"triplets", triplets}, {"right", right}, {"accuracy", accuracy}},
                     contenders[i], coverage));
    table.add({contenders[i].name(), contenders[i].metric(), std::to_string(coverage.rerank),
               coverage.device, std::to_string(right), fmt::format("{:.3f}", accuracy)});
  }
  if (format != Format::table) return print_records(records, format);
  print_tables(contenders, results, counted(results[0].triplets, "triplet"), table.text());
}

}  // namespace coverseek::program
