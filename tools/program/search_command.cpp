#include <fmt/format.h>

#include <cmath>
#include <functional>
#include <utility>

#include "alignment_text.hpp"
#include "commands.hpp"
#include "status_line.hpp"

namespace coverseek::program {
namespace {

// These are written straight to text, as a search may print millions of matches.

std::string json_line(const Answer& answer, const Model& model) {
  std::string line = fmt::format(R"({{"query":{},"matches":[)", json_string(answer.query));
  const auto out = std::back_inserter(line);
  for (const Match& match : answer.matches) {
    if (&match != answer.matches.data()) line += ',';
    line.append(R"({"id":)").append(json_string(match.id)).append(R"(,"distance":)");
    line.append(fmt::to_string(match.distance));
    if (match.alignment) {
      const std::string object = alignment_record(*match.alignment).dump();
      line.append(",").append(object, 1, object.size() - 2);
    }
    if (!match.title.empty()) line.append(R"(,"title":)").append(json_string(match.title));
    if (!match.artist.empty()) line.append(R"(,"artist":)").append(json_string(match.artist));
    line += '}';
  }
  line += ']';
  if (answer.rerank > 0) fmt::format_to(out, R"(,"cover_found":{})", answer.has_cover());
  if (!answer.problem.empty()) fmt::format_to(out, R"(,"error":{})", json_string(answer.problem));
  fmt::format_to(out, R"(,"model":{},"metric":"{}","rerank":{},"device":"{}","candidates":{}}})",
                 json_string(model.name()), to_string(model.metric()), answer.rerank, answer.device,
                 answer.candidates);
  return line + '\n';
}

constexpr const char* csv_header =
    "query,rank,id,distance,title,artist,score,verdict,transpose,tempo_ratio,query_start,query_end,"
    "start,end,error,model,metric,rerank,device,candidates\n";

std::string csv_alignment(const std::optional<Alignment>& alignment) {
  if (!alignment) return ",,,,,,,";
  const auto& [score, verdict, transpose, tempo_ratio, a, b] = *alignment;
  std::string cells =
      fmt::format("{},{},{},{:.3f}", score, to_string(verdict), transpose, tempo_ratio);
  for (const double time : {a.start, a.end, b.start, b.end})
    cells += std::isnan(time) ? "," : fmt::format(",{:.3f}", time);
  return cells;
}

/// A query with no matches gets a row too.
std::string csv_rows(const Answer& answer, const Model& model) {
  const std::string query = csv_cell(answer.query);
  const std::string tail =
      fmt::format("{},{},{},{},{},{}\n", csv_cell(answer.problem), csv_cell(model.name()),
                  to_string(model.metric()), answer.rerank, answer.device, answer.candidates);
  std::string rows =
      answer.matches.empty() ? fmt::format("{},,,,,,{},{}", query, csv_alignment({}), tail) : "";
  std::size_t rank = 0;
  for (const Match& match : answer.matches) {
    fmt::format_to(std::back_inserter(rows), "{},{},{},{},{},{},{},{}", query, ++rank,
                   csv_cell(match.id), match.distance, csv_cell(match.title),
                   csv_cell(match.artist), csv_alignment(match.alignment), tail);
  }
  return rows;
}

std::vector<std::string> alignment_cells(const std::optional<Alignment>& alignment) {
  if (!alignment) return std::vector<std::string>(6);
  const auto& [score, verdict, transpose, tempo_ratio, a, b] = *alignment;
  if (verdict == Verdict::none) return {fmt::format("{:.1f}", score), "", "", "", "", ""};
  return {fmt::format("{:.1f}", score),
          std::string(to_string(verdict)),
          key_text(transpose),
          fmt::format("{:.2f}", tempo_ratio),
          stretch_text(a),
          stretch_text(b)};
}

/// A path under the current folder is shown from there. It still names its track.
std::string short_id(const std::string& id) {
  std::error_code ignored;
  static const std::string here = std::filesystem::current_path(ignored) / "";
  return id.starts_with(here) ? id.substr(here.size()) : id;
}

std::string table(const Answer& answer, const Model& model) {
  const bool reranked = answer.rerank > 0;
  Table rows(reranked ? "rrlrrllll" : "rrll", true);
  const auto add = [&](const std::string& rank, std::vector<std::string> cells,
                       const std::string& id, const std::string& name) {
    cells.insert(cells.begin(), rank);
    cells.insert(cells.end(), {id, name});
    rows.add(std::move(cells));
  };
  using Words = std::vector<std::string>;
  add("rank",
      reranked ? Words{"score", "verdict", "key", "tempo", "in query", "in match"}
               : Words{"distance"},
      "id", "track");
  std::size_t rank = 0;
  for (const auto& [id, title, artist, distance, alignment] : answer.matches) {
    add(std::to_string(++rank),
        reranked ? alignment_cells(alignment) : Words{fmt::format("{:#.5g}", distance)},
        short_id(id),
        fmt::format("{}{}{}", artist, artist.empty() || title.empty() ? "" : " – ", title));
  }
  return fmt::format(
      "{}\nagainst {} by {} ({}, {}, {})\n{}{}", printable_text(short_id(answer.query)),
      counted(answer.candidates, "track"), printable_text(model.name()), to_string(model.metric()),
      reranked ? fmt::format("{} reranked", fmt::group_digits(answer.rerank)) : "no reranking",
      answer.device,
      reranked && !answer.has_cover()
          ? "No cover found. The best matches are no better than chance would give:\n"
          : "",
      answer.matches.empty() ? "" : rows.text());
}

}  // namespace

void AnswerPrinter::operator()(const Answer& answer) {
  const bool skipped = !answer.problem.empty();
  if (skipped)
    status_line().message("skipped", fmt::format("{}: {}", answer.query, answer.problem));
  status_ = skipped ? some_skipped : status_;
  if (format_ == Format::json) return print(json_line(answer, model_));
  if (format_ == Format::table && skipped) return;
  const bool first = !std::exchange(started_, true);
  if (format_ == Format::csv && first) print(csv_header);
  if (format_ == Format::table && !first) print("\n");
  print(format_ == Format::csv ? csv_rows(answer, model_) : table(answer, model_));
}

ExitStatus run_search(const Arguments& arguments, const Runtime& runtime) {
  if (arguments.inputs.empty() && arguments.ids.empty() && !arguments.all && !arguments.vectors) {
    throw UsageError(fmt::format(
        "search needs a query after the catalog, '{}': a file, a folder, --id, --all or --vectors",
        arguments.catalog));
  }
  const Catalog catalog = Catalog::open(arguments.catalog);
  const Model model = chosen_model(arguments.model, arguments, catalog);
  const Matrix<float> vectors =
      arguments.vectors ? read_vectors(*arguments.vectors) : Matrix<float>();
  Searcher searcher(catalog, model, only_list(arguments, runtime), runtime);

  AnswerPrinter printer(model, arguments.format);
  const AnswerSink sink = std::ref(printer);
  if (!arguments.ids.empty()) searcher.search_names(arguments.ids, arguments.k, sink);
  if (!arguments.inputs.empty()) {
    searcher.search_files({arguments.inputs.begin(), arguments.inputs.end()}, arguments.k, sink);
  }
  if (arguments.vectors) searcher.search_vectors(vectors, arguments.k, sink);
  if (arguments.all) searcher.search_all(arguments.k, sink);
  return printer.status();
}

}  // namespace coverseek::program
