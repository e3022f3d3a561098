#include <fmt/format.h>

#include "backend/context.hpp"
#include "base/fail.hpp"
#include "base/output_file.hpp"
#include "catalog/store.hpp"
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
.worst td:first-child { overflow-wrap: anywhere }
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

std::string model_label(std::span<const System> systems, std::size_t model) {
  return fmt::format("<i style='background:{}'></i>{}", model_colour(model),
                     escaped(systems[model].name(), 80));
}

std::string score_cells(const Evaluation& evaluation) {
  const auto& [coverage, scores, queries] = evaluation;
  const auto cell = [](double value, std::array<double, 2> range, int digits) {
    return fmt::format("<td>{0:.{3}f}<small>{1:.{3}f}–{2:.{3}f}</small></td>", value, range[0],
                       range[1], digits);
  };
  std::string cells = cell(scores.map, scores.map_interval, 3) +
                      cell(scores.mrr, interval(queries, reciprocal_rank), 3);
  for (const std::size_t k : {1, 10}) {
    const auto precision = [&](const auto& query) {
      return covers_within(query, k) / static_cast<double>(k);
    };
    cells += cell(scores.precision_at.at(k), interval(queries, precision), 3);
  }
  return cells + cell(scores.average_rank, interval(queries, rank_sum, cover_count), 1);
}

std::string scores_section(std::span<const System> systems,
                           std::span<const Evaluation> evaluations) {
  std::string html =
      "<h2>Scores</h2>\n<p>Under each is its 95% interval, by bootstrap over cliques.</p>\n"
      "<div class='scores'><table>\n<tr><th>Model</th><th>MAP</th><th>MRR</th><th>P@1</th>"
      "<th>P@10</th><th>Average rank</th></tr>\n";
  std::vector<Coverage> coverages;
  for (std::size_t i = 0; i < systems.size(); ++i) {
    const Coverage& coverage = coverages.emplace_back(evaluations[i].coverage);
    html += fmt::format("<tr><td>{}<small>{}, rerank {}, {}</small></td>{}</tr>\n",
                        model_label(systems, i), to_string(systems[i].settings().metric),
                        coverage.rerank, escaped(coverage.device), score_cells(evaluations[i]));
  }
  html += "</table></div>\n";
  for (const std::string& caveat : caveats(systems, coverages))
    html += fmt::format("<p class='caveat'>{}</p>\n", escaped(caveat));
  return html;
}

std::string charts_section(std::span<const System> systems,
                           std::span<const Evaluation> evaluations) {
  std::string legend;
  for (std::size_t i = 0; i < systems.size(); ++i)
    legend += fmt::format("<span>{}</span> ", model_label(systems, i));
  return fmt::format(
      "<div class='columns'>\n"
      "<div><h2>Precision at k</h2>\n<p>The share of the first k answers that are "
      "covers.</p>\n{}</div>\n"
      "<div><h2>Ranks</h2>\n<p>The share of the covers that come at each rank.</p>\n{}</div>\n"
      "</div>\n<p class='legend'>{}</p>\n",
      precision_chart(evaluations), rank_chart(evaluations), legend);
}

std::string worst_queries(const Store& store, std::span<const QueryRanks> queries) {
  std::vector<std::pair<double, const QueryRanks*>> failures;
  for (const QueryRanks& query : queries) {
    if (query.ranks.back() > query.ranks.size())
      failures.emplace_back(average_precision(query), &query);
  }
  if (failures.empty()) return "<p>Every query ranks all of its covers first.</p>\n";
  const std::size_t shown = std::min(failures.size(), most_worst_queries);
  std::ranges::partial_sort(failures, failures.begin() + static_cast<std::ptrdiff_t>(shown));

  std::string html =
      "<table class='worst'>\n<tr><th>Query</th><th>AP</th><th>Covers at</th></tr>\n";
  for (const auto& [precision, query] : std::span(failures).first(shown)) {
    const Track entry = track_entries(store, std::array{key_of(store, *query)})[0].track;
    const auto ranks =
        std::span(query->ranks).first(std::min(query->ranks.size(), most_listed_ranks));
    html += fmt::format(
        "<tr><td title='{}'>{}<small>{}</small></td><td>{:.3f}</td><td>{}{}</td></tr>\n",
        escaped(entry.id), escaped(track_text(entry.id, entry.title, entry.artist)),
        entry.title.empty() ? "" : escaped(track_text(entry.id, "", "")), precision,
        fmt::join(ranks, ", "), ranks.size() < query->ranks.size() ? ", …" : "");
  }
  return html + "</table>\n";
}

/// What `show` gives for each model, in columns.
std::string side_by_side(std::span<const System> systems,
                         const std::function<std::string(std::size_t)>& show) {
  std::string html = "<div class='columns'>\n";
  for (std::size_t i = 0; i < systems.size(); ++i)
    html += fmt::format("<div><h3>{}</h3>\n{}</div>\n", model_label(systems, i), show(i));
  return html + "</div>\n";
}

void check_evaluations(std::span<const System> systems, std::span<const Evaluation> evaluations) {
  if (systems.empty() || systems.size() != evaluations.size())
    fail<UsageError>("a report needs one evaluation for each model");
  for (const Evaluation& evaluation : evaluations) {
    if (evaluation.queries.size() < 2 ||
        !std::ranges::equal(evaluation.queries, evaluations[0].queries, {}, &QueryRanks::id,
                            &QueryRanks::id))
      fail<UsageError>("a report needs evaluations on the same queries");
  }
}

}  // namespace

void write_report(const Catalog& catalog, std::span<const System> systems,
                  std::span<const Evaluation> evaluations, const std::filesystem::path& path,
                  const Runtime& runtime) {
  check_evaluations(systems, evaluations);
  check_output(path, OutputKind::report);
  const Store& store = catalog.store();
  const auto& queries = evaluations[0].queries;
  const Progress progress(runtime, "writing the report", systems.size());

  std::string html = page_opening("Cover search on", store, evaluation_style);
  html += fmt::format("<p>{} among {}</p>\n", counted(queries.size(), "query", "queries"),
                      counted(evaluations[0].coverage.candidates, "track"));
  html += scores_section(systems, evaluations) + charts_section(systems, evaluations);

  const CliqueMap map(store, queries);
  html += fmt::format(
      "<h2>Map of the vectors</h2>\n<p>A t-SNE of {} queries, before any reranking. The tracks of "
      "a "
      "clique share a colour and are joined, so long lines show the covers that vectors miss. "
      "Point "
      "at a dot for its name.</p>\n",
      map.size() == queries.size() ? "the" : fmt::format("a sample of {}", map.size()));
  html += side_by_side(systems, [&](std::size_t i) {
    progress.reach(i);
    return map.svg(systems[i], runtime);
  });
  html += "<h2>Worst queries</h2>\n<p>By average precision, with the ranks of their covers.</p>\n";
  html += side_by_side(systems,
                       [&](std::size_t i) { return worst_queries(store, evaluations[i].queries); });
  html += "</html>\n";
  write_output(path, OutputKind::report, [&](const Writer& write) { write(bytes_of(html)); });
  progress.reach(systems.size());
}

}  // namespace coverseek
