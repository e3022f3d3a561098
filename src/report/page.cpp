#include <fmt/format.h>

#include "backend/context.hpp"
#include "base/fail.hpp"
#include "base/output_file.hpp"
#include "coverseek/report.hpp"
#include "coverseek/text.hpp"
#include "report/charts.hpp"
#include "report/map.hpp"
#include "report/markup.hpp"
#include "report/page_opening.hpp"
#include "search/scores.hpp"

namespace coverseek {
namespace {

constexpr std::size_t most_worst_queries = 10;
constexpr std::size_t most_listed_ranks = 3;

constexpr std::string_view evaluation_style = R"(
.scores { overflow-x: auto }
.worst { font-size: 13px }
.worst td:first-child, .worst li { overflow-wrap: anywhere }
.worst tr > :last-child { width: 50%; padding-left: 28px; text-align: left; white-space: normal }
.worst ol { margin: 0; padding-left: 18px; color: #5b6472 }
.clear { font-weight: bold }
.legend span { margin-right: 18px }
.columns { display: grid; gap: 0 32px;
  grid-template-columns: repeat(auto-fit, minmax(min(300px, 100%), 1fr)) }
.chart { font-size: 12px; fill: #5b6472 }
.chart polyline { fill: none; stroke-width: 2.2; stroke-linejoin: round }
.grid { stroke: #e3e8ef }
.map { background: #f6f8fb; border-radius: 6px; max-width: 640px }
.map circle { fill: currentColor; stroke: #fff; stroke-width: .6 }
.map path { stroke: currentColor; opacity: .35 }
.map:has(g:hover) g:not(:hover) { opacity: .15 }
.map g:hover path { opacity: 1 }
)";

std::string model_label(std::span<const Contender> contenders, std::size_t model) {
  return fmt::format("<i style='background:{}'></i>{}", model_colour(model),
                     escaped(contenders[model].name(), 80));
}

std::string score_cells(const Evaluation& evaluation) {
  const auto& [coverage, scores, queries] = evaluation;
  const auto cell = [](double value, std::array<double, 2> range, int digits) {
    return fmt::format("<td>{0:.{3}f}<small>{1:.{3}f}–{2:.{3}f}</small></td>", value, range[0],
                       range[1], digits);
  };
  std::string cells = cell(scores.map, scores.map_interval, 3) +
                      cell(scores.mrr, interval(queries, &QueryRanks::reciprocal_rank), 3);
  for (const std::size_t k : {1, 10}) {
    const auto precision = [&](const auto& query) {
      return covers_within(query, k) / static_cast<double>(k);
    };
    cells += cell(scores.precision_at.at(k), interval(queries, precision), 3);
  }
  return cells + cell(scores.mean_first_rank, interval(queries, &QueryRanks::first_rank), 1) +
         cell(scores.average_rank, interval(queries, rank_sum, cover_count), 1) +
         cell(scores.normalized_average_rank,
              interval(queries, &QueryRanks::normalized_average_rank), 2);
}

std::string differences_section(std::span<const Contender> contenders,
                                std::span<const Evaluation> evaluations) {
  if (contenders.size() < 2) return "";
  std::string html = fmt::format(
      "<h2>Differences from {}</h2>\n<p>Each interval is paired: a resample draws the same cliques "
      "for both models. One that leaves out 0 is in bold.</p>\n<div class='scores'><table>\n"
      "<tr><th>Model</th><th>MAP</th><th>MRR</th><th>MR1</th><th>NAR</th></tr>\n",
      escaped(contenders[0].name(), 80));
  const auto cell = [](const Difference& difference, int digits) {
    const auto [low, high] = difference.interval;
    return fmt::format("<td{0}>{1:+.{4}f}<small>{2:+.{4}f} to {3:+.{4}f}</small></td>",
                       low > 0 || high < 0 ? " class='clear'" : "", difference.value, low, high,
                       digits);
  };
  for (std::size_t i = 1; i < contenders.size(); ++i) {
    const auto [map, mrr, first_rank, nar] = differences(evaluations[i], evaluations[0]);
    html += fmt::format("<tr><td>{}</td>{}{}{}{}</tr>\n", model_label(contenders, i), cell(map, 3),
                        cell(mrr, 3), cell(first_rank, 1), cell(nar, 2));
  }
  return html + "</table></div>\n";
}

std::string scores_section(std::span<const Contender> contenders,
                           std::span<const Evaluation> evaluations) {
  std::string html =
      "<h2>Scores</h2>\n<p>Under each is its 95% interval, by bootstrap over cliques. MR1 is the "
      "mean rank of the first cover. NAR is the percentage of other works' tracks that come before "
      "a cover.</p>\n"
      "<div class='scores'><table>\n<tr><th>Model</th><th>MAP</th><th>MRR</th><th>P@1</th>"
      "<th>P@10</th><th>MR1</th><th>Average rank</th><th>NAR</th></tr>\n";
  std::vector<Coverage> coverages;
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    const Coverage& coverage = coverages.emplace_back(evaluations[i].coverage);
    html += fmt::format("<tr><td>{}<small>{}, rerank {}, {}</small></td>{}</tr>\n",
                        model_label(contenders, i), contenders[i].metric(), coverage.rerank,
                        escaped(coverage.device), score_cells(evaluations[i]));
  }
  html += "</table></div>\n";
  for (const std::string& caveat : caveats(contenders, coverages))
    html += fmt::format("<p class='caveat'>{}</p>\n", escaped(caveat));
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    if (!coverages[i].looks_reversed) continue;
    html += fmt::format(
        "<p class='caveat'>{} puts most covers after most other tracks, so it may not hold "
        "{}.</p>\n",
        escaped(contenders[i].name()), contenders[i].metric());
  }
  return html;
}

std::string charts_section(std::span<const Contender> contenders,
                           std::span<const Evaluation> evaluations) {
  std::string legend;
  for (std::size_t i = 0; i < contenders.size(); ++i)
    legend += fmt::format("<span>{}</span> ", model_label(contenders, i));
  return fmt::format(
      "<div class='columns'>\n"
      "<div><h2>Precision at k</h2>\n<p>The share of the first k that are covers.</p>\n{}</div>\n"
      "<div><h2>Recall at k</h2>\n<p>The share of covers found by rank k.</p>\n{}</div>\n"
      "<div><h2>Ranks</h2>\n<p>The share of covers at each rank.</p>\n{}</div>\n"
      "</div>\n<p class='legend'>{}</p>\n",
      precision_chart(evaluations), recall_chart(evaluations), rank_chart(evaluations), legend);
}

std::string worst_table(const EvalTracks& tracks, std::span<const QueryRanks> queries) {
  const std::vector<std::size_t> worst = worst_queries(queries, most_worst_queries);
  if (worst.empty()) return "<p>Every query ranks all of its covers first.</p>\n";
  std::string html =
      "<table class='worst'>\n"
      "<tr><th>Query</th><th>AP</th><th>Covers at</th><th>Beaten by</th></tr>\n";
  for (const std::size_t q : worst) {
    const QueryRanks& query = queries[q];
    const Track own = tracks.entries(keys_in_report(tracks, {query.id}))[0].track;
    std::string rivals;
    for (const TrackEntry& entry : tracks.entries(keys_in_report(tracks, query.rivals))) {
      const Track& rival = entry.track;
      rivals += fmt::format("<li title='{}'>{}</li>", escaped(rival.id),
                            escaped(track_text(rival.id, rival.title, rival.artist)));
    }
    const auto ranks =
        std::span(query.ranks).first(std::min(query.ranks.size(), most_listed_ranks));
    html += fmt::format(
        "<tr><td title='{}'>{}<small>{}</small></td><td>{:.3f}</td><td>{}{}</td>"
        "<td><ol>{}</ol></td></tr>\n",
        escaped(own.id), escaped(track_text(own.id, own.title, own.artist)),
        own.title.empty() ? "" : escaped(track_text(own.id, "", "")), query.average_precision(),
        fmt::join(ranks, ", "), ranks.size() < query.ranks.size() ? ", …" : "", rivals);
  }
  return html + "</table>\n";
}

void check_evaluations(std::span<const Contender> contenders,
                       std::span<const Evaluation> evaluations) {
  if (contenders.empty() || contenders.size() != evaluations.size())
    fail<UsageError>("a report needs one evaluation for each model");
  for (const Evaluation& evaluation : evaluations) {
    if (!have_same_queries(evaluation, evaluations[0]))
      fail<UsageError>("a report needs evaluations on the same queries");
  }
}

}  // namespace

void write_report(const std::optional<Catalog>& catalog, std::span<const Contender> contenders,
                  std::span<const Evaluation> evaluations, const std::filesystem::path& path,
                  const Runtime& runtime) {
  check_evaluations(contenders, evaluations);
  check_output(path, OutputKind::report);
  const EvalTracks tracks(catalog, contenders);
  const auto& queries = evaluations[0].queries;
  const Progress progress(runtime, "writing the report", contenders.size());

  std::string html = catalog ? page_opening("Cover search on", catalog->store(), evaluation_style)
                             : page_opening("Cover search by", tracks.source(), evaluation_style);
  html += fmt::format("<p>{} among {}</p>\n", counted(queries.size(), "query", "queries"),
                      counted(evaluations[0].coverage.candidates, "track"));
  html += scores_section(contenders, evaluations) + differences_section(contenders, evaluations) +
          charts_section(contenders, evaluations);

  if (const CliqueMap map(tracks, queries); map.size() > 0) {
    html += fmt::format(
        "<h2>Map of the queries</h2>\n<p>A t-SNE of {} queries, before any reranking. The tracks "
        "of a clique share a colour and are joined, so long lines show the covers that the "
        "distances "
        "miss. Point at a dot for its name.</p>\n",
        map.size() == queries.size() ? "the" : fmt::format("a sample of {}", map.size()));
    html += "<div class='columns'>\n";
    for (std::size_t i = 0; i < contenders.size(); progress.reach(i++)) {
      html += fmt::format("<div><h3>{}</h3>\n{}</div>\n", model_label(contenders, i),
                          map.svg(contenders[i], runtime));
    }
    html += "</div>\n";
  }
  html +=
      "<h2>Worst queries</h2>\n<p>By average precision, with the ranks of their covers, and the "
      "first tracks that beat those.</p>\n";
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    html += fmt::format("<h3>{}</h3>\n{}", model_label(contenders, i),
                        worst_table(tracks, evaluations[i].queries));
  }
  html += "</html>\n";
  write_output(path, OutputKind::report, [&](const Writer& write) { write(bytes_of(html)); });
  progress.reach(contenders.size());
}

void write_report(const Catalog& catalog, std::span<const System> systems,
                  std::span<const Evaluation> evaluations, const std::filesystem::path& path,
                  const Runtime& runtime) {
  write_report(catalog, std::vector<Contender>(systems.begin(), systems.end()), evaluations, path,
               runtime);
}

}  // namespace coverseek
