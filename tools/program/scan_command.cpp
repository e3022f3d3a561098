#include <fmt/format.h>

#include "alignment_text.hpp"
#include "commands.hpp"
#include "track_text.hpp"

namespace coverseek::program {
namespace {

Record segment_record(const Segment& segment) {
  Record record = stretch_record(segment.stretch);
  if (!segment.match) {
    record.update({{"id", nullptr}, {"is_cover", false}, {"verdict", "none"}, {"score", nullptr}});
    return record;
  }
  record["id"] = segment.match->id;
  for_each_tag(*segment.match,
               [&](const char* name, const std::string& text) { record[name] = text; });
  record.update(alignment_record(segment.match->alignment.value_or(Alignment())));
  return record;
}

Record set_list_record(const SetList& list, const System& system) {
  Record record{{"query", list.query}, {"segments", Record::array()}};
  for (const Segment& segment : list.segments)
    record["segments"].push_back(segment_record(segment));
  if (list.problem.empty()) {
    record["whole"] = stretch_record(list.whole);
  } else {
    record["error"] = list.problem;
  }
  record.update(
      {{"model", system.name()}, {"device", list.device}, {"candidates", list.candidates}});
  return record;
}

constexpr const char* set_list_header =
    "query,start,end,id,title,artist,score,verdict,transpose,tempo_ratio,a_start,a_end,b_start,"
    "b_end,first_beat,end_beat,album,composer,isrc,error\n";

/// A recording with no segments gets a row too.
std::string set_list_rows(const SetList& list) {
  const std::string query = csv_cell(list.query);
  if (list.segments.empty())
    return fmt::format("{},,,,,,{},,,,,,{}\n", query, csv_alignment({}), csv_cell(list.problem));
  std::string rows;
  for (const auto& [stretch, found] : list.segments) {
    const Match match = found.value_or(Match());
    rows += fmt::format("{},{},{},{},{},{},{},{},{},{},{},\n", query, csv_seconds(stretch),
                        csv_cell(match.id), csv_cell(match.title), csv_cell(match.artist),
                        csv_alignment(match.alignment), stretch.first_beat, stretch.end_beat,
                        csv_cell(match.album), csv_cell(match.composer), csv_cell(match.isrc));
  }
  return rows;
}

std::string set_list_table(const SetList& list, const System& system) {
  Table table("ttlrlrrlp", true);
  table.add({"title", "artist", "plays", "score", "verdict", "key", "tempo", "in match", "source"});
  for (const auto& [stretch, match] : list.segments) {
    if (!match) {
      table.add({"(unidentified)", "", stretch_text(stretch)});
      continue;
    }
    const TrackCells track(match->id, match->title);
    const AlignmentCells cells(match->alignment);
    table.add({track.title, match->artist, stretch_text(stretch), cells.score, cells.verdict,
               cells.key, cells.tempo, cells.b, track.source});
  }
  return fitted_line(short_id(list.query), Keep::end) +
         fitted_line(fmt::format("against {} by {} ({})", counted(list.candidates, "track"),
                                 system.name(), list.device),
                     Keep::start) +
         (list.segments.empty() ? "" : table.text()) + summary_text(list) + '\n';
}

}  // namespace

ExitStatus run_scan(const Arguments& arguments, const Runtime& runtime) {
  const Catalog catalog = Catalog::open(arguments.catalog);
  check_results(arguments);
  const System system = chosen_system(arguments.model, arguments, catalog);

  std::vector<SetList> lists;
  std::size_t scanned = 0;
  const auto show = [&](SetList list) {
    const bool is_skipped = !list.problem.empty();
    if (is_skipped) print_skipped(std::array{Skipped{list.query, list.problem}});
    if (arguments.format == Format::json)
      print_records(std::array{set_list_record(list, system)}, Format::json);
    if (arguments.format == Format::csv)
      print((lists.empty() ? set_list_header : "") + set_list_rows(list));
    if (arguments.format == Format::table && !is_skipped)
      print((scanned == 0 ? "" : "\n") + set_list_table(list, system));
    flush_output();
    scanned += is_skipped ? 0 : 1;
    lists.push_back(std::move(list));
  };
  scan_files(catalog, system, {arguments.inputs.begin(), arguments.inputs.end()}, show,
             {only_list(arguments, runtime)}, runtime);
  if (arguments.report) write_report(catalog, lists, *arguments.report, runtime);
  return scanned == lists.size() ? done : some_skipped;
}

}  // namespace coverseek::program
