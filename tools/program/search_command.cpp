#include <fmt/compile.h>
#include <fmt/format.h>
#include <unistd.h>

#include <deque>
#include <functional>
#include <utility>

#include "alignment_text.hpp"
#include "commands.hpp"
#include "status_line.hpp"
#include "track_text.hpp"

namespace coverseek::program {
namespace {

// These are written straight to text, as a search may print millions of matches.

void add_json_line(std::string& line, const Answer& answer, const System& system) {
  const auto add_text = [&](std::string_view key, std::string_view text) {
    add_json_string(line += key, text);
  };
  add_text(R"({"query":)", answer.query);
  line += R"(,"matches":[)";
  for (const Match& match : answer.matches) {
    add_text(&match == answer.matches.data() ? R"({"id":)" : R"(,{"id":)", match.id);
    char number[48];
    line.append(number, fmt::format_to(number, FMT_COMPILE(R"(,"distance":{})"), match.distance));
    if (match.alignment) {
      const std::string object = alignment_record(*match.alignment).dump();
      line.append(",").append(object, 1, object.size() - 2);
    }
    add_json_tags(line, match);
    line += '}';
  }
  line += ']';
  if (answer.rerank > 0)
    line += answer.has_cover() ? R"(,"cover_found":true)" : R"(,"cover_found":false)";
  if (!answer.problem.empty()) add_text(R"(,"error":)", answer.problem);
  add_text(R"(,"model":)", system.name());
  line += fmt::format(FMT_COMPILE(R"(,"metric":"{}","rerank":{},"device":"{}","candidates":{})"),
                      to_string(system.settings().metric), answer.rerank, answer.device,
                      answer.candidates);
  if (answer.rerank > 0)
    line += answer.more_covers ? R"(,"more_covers":true)" : R"(,"more_covers":false)";
  line += "}\n";
}

constexpr const char* csv_header =
    "query,rank,id,distance,title,artist,score,verdict,transpose,tempo_ratio,query_start,query_end,"
    "start,end,error,model,metric,rerank,device,candidates,album,composer,isrc,more_covers\n";

/// A query with no matches gets a row too.
std::string csv_rows(const Answer& answer, const System& system) {
  const std::string query = csv_cell(answer.query);
  const std::string tail = fmt::format("{},{},{},{},{},{}", csv_cell(answer.problem),
                                       csv_cell(system.name()), to_string(system.settings().metric),
                                       answer.rerank, answer.device, answer.candidates);
  const std::string more = answer.rerank > 0 ? fmt::to_string(answer.more_covers) : "";
  std::string rows = answer.matches.empty() ? fmt::format("{},,,,,,{},{},,,,{}\n", query,
                                                          csv_alignment({}), tail, more)
                                            : "";
  std::size_t rank = 0;
  for (const Match& match : answer.matches) {
    fmt::format_to(std::back_inserter(rows), "{},{},{},{},{},{},{},{},{},{},{},{}\n", query, ++rank,
                   csv_cell(match.id), match.distance, csv_cell(match.title),
                   csv_cell(match.artist), csv_alignment(match.alignment), tail,
                   csv_cell(match.album), csv_cell(match.composer), csv_cell(match.isrc), more);
  }
  return rows;
}

std::string match_table(const Answer& answer) {
  using Words = std::vector<std::string>;
  const bool reranked = answer.rerank > 0;
  Table rows(reranked ? "ttrlrrllp" : "ttrp", true);
  const auto add = [&](const std::string& title, const std::string& artist, Words cells,
                       const std::string& source) {
    cells.insert(cells.begin(), {title, artist});
    cells.push_back(source);
    rows.add(std::move(cells));
  };
  add("title", "artist",
      reranked ? Words{"score", "verdict", "key", "tempo", "in query", "in match"}
               : Words{"distance"},
      "source");
  for (const Match& match : answer.matches) {
    const TrackCells cells(match.id, match.title);
    const auto [score, verdict, key, tempo, a, b] = AlignmentCells(match.alignment);
    add(cells.title, match.artist,
        reranked ? Words{score, verdict, key, tempo, a, b}
                 : Words{fmt::format("{:#.5g}", match.distance)},
        cells.source);
  }
  return rows.text();
}

std::string table(const Answer& answer, const System& system) {
  const bool reranked = answer.rerank > 0;
  std::string text = fitted_line(short_id(answer.query), Keep::end);
  text += fitted_line(
      fmt::format(
          "against {} by {} ({}, {}, {})", counted(answer.candidates, "track"), system.name(),
          to_string(system.settings().metric),
          reranked ? fmt::format("{} reranked", fmt::group_digits(answer.rerank)) : "no reranking",
          answer.device),
      Keep::start);
  if (const std::string none = no_cover_text(answer); !none.empty()) text += none + '\n';
  if (!answer.matches.empty()) text += match_table(answer);
  if (answer.more_covers) text += "More tracks pass as covers or copies; raise -k to see them.\n";
  return text;
}

}  // namespace

AnswerPrinter::AnswerPrinter(const System& system, Format format, std::size_t threads)
    : system_(system), format_(format), threads_(threads) {}

void AnswerPrinter::operator()(std::vector<Answer> answers) {
  finish();
  for (const Answer& answer : answers) {
    if (answer.problem.empty()) continue;
    status_line().message("skipped", fmt::format("{}: {}", answer.query, answer.problem));
    status_ = some_skipped;
  }
  if (format_ == Format::table)
    std::erase_if(answers, [](const Answer& answer) { return !answer.problem.empty(); });
  // On a terminal, the answers and the progress bar have to take turns.
  if (threads_ == 1 || isatty(STDOUT_FILENO) != 0) return write(answers);
  writing_ = std::async(std::launch::async,
                        [this, batch = std::move(answers)]() mutable { write(batch); });
}

ExitStatus AnswerPrinter::finish() {
  if (writing_.valid()) writing_.get();
  return status_;
}

void AnswerPrinter::write(std::span<Answer> answers) {
  if (answers.empty()) return;
  const auto text_of = [&](std::span<Answer> some) {
    std::string text;
    for (Answer& answer : some) {
      if (format_ == Format::json) add_json_line(text, answer, system_);
      if (format_ == Format::csv) text += csv_rows(answer, system_);
      if (format_ == Format::table) text += '\n' + table(answer, system_);
      answer = {};  // so that the threads share the work of freeing them too
    }
    return text;
  };
  constexpr std::size_t matches_in_part = 8192;
  const std::size_t size = 1 + matches_in_part / (1 + answers[0].matches.size());
  std::deque<std::future<std::string>> parts;
  while (!answers.empty() || !parts.empty()) {
    while (!answers.empty() && parts.size() < threads_) {
      const auto some = answers.first(std::min(size, answers.size()));
      answers = answers.subspan(some.size());
      const bool alone = threads_ == 1 || (answers.empty() && parts.empty());
      parts.push_back(
          std::async(alone ? std::launch::deferred : std::launch::async, text_of, some));
    }
    const bool first = !std::exchange(started_, true);
    if (first && format_ == Format::csv) print(csv_header);
    print(std::string_view(parts.front().get()).substr(first && format_ == Format::table ? 1 : 0));
    parts.pop_front();
  }
  flush_output();
}

ExitStatus run_search(const Arguments& arguments, const Runtime& runtime) {
  if (arguments.inputs.empty() && arguments.ids.empty() && !arguments.queries && !arguments.all &&
      !arguments.vectors) {
    throw UsageError(
        fmt::format("search needs a query after the catalog, '{}': a file, a folder, --id, "
                    "--queries, --all or --vectors",
                    arguments.catalog));
  }
  const Catalog catalog = Catalog::open(arguments.catalog);
  check_results(arguments);
  const System system = chosen_system(arguments.model, arguments, catalog);
  const auto [vectors, segments] =
      arguments.vectors ? read_segments(*arguments.vectors) : SegmentVectors();
  const Names listed = arguments.queries ? read_names(*arguments.queries, runtime) : Names();
  Searcher searcher(catalog, system, only_list(arguments, runtime), runtime);

  AnswerPrinter printer(system, arguments.format, runtime.threads());
  std::vector<Answer> reported;
  const auto sink = AnswerSink::of_batches([&](std::vector<Answer> answers) {
    if (arguments.report) reported.insert(reported.end(), answers.begin(), answers.end());
    printer(std::move(answers));
  });
  const Wanted wanted(arguments.k, arguments.covers_only);
  if (!arguments.ids.empty()) searcher.search_names(arguments.ids, wanted, sink);
  if (arguments.queries) searcher.search_listed(listed, wanted, sink);
  if (!arguments.inputs.empty()) {
    searcher.search_files({arguments.inputs.begin(), arguments.inputs.end()}, wanted, sink);
  }
  if (arguments.vectors) searcher.search_segments(vectors, segments, wanted, sink);
  if (arguments.all) searcher.search_all(wanted, sink);
  const ExitStatus status = printer.finish();
  if (arguments.report) write_report(catalog, reported, *arguments.report, runtime);
  return status;
}

}  // namespace coverseek::program
