#include <fmt/format.h>

#include <utility>

#include "alignment_text.hpp"
#include "commands.hpp"
#include "track_text.hpp"

namespace coverseek::program {
namespace {

Record work_record(const Work& work) {
  Record record{{"tracks", Record::array()}, {"links", Record::array()}};
  for (const auto& [id, title, artist, recording] : work.tracks) {
    Record track{{"id", id}, {"recording", recording}};
    if (!title.empty()) track["title"] = title;
    if (!artist.empty()) track["artist"] = artist;
    record["tracks"].push_back(std::move(track));
  }
  for (const auto& [a, b, alignment] : work.links) {
    Record link{{"between", {a, b}}};
    link.update(alignment_record(alignment));
    record["links"].push_back(std::move(link));
  }
  return record;
}

Record grouping_record(const Grouping& grouping, const System& system) {
  Record record{{"works", Record::array()},
                {"tracks", grouping.tracks},
                {"pairs", grouping.pairs},
                {"model", system.name()},
                {"device", grouping.device}};
  for (const Work& work : grouping.works) record["works"].push_back(work_record(work));
  return record;
}

std::string grouping_csv(const Grouping& grouping) {
  std::string rows = "work_id,track_id,recording,title,artist\n";
  for (std::size_t work = 0; work < grouping.works.size(); ++work) {
    for (const auto& [id, title, artist, recording] : grouping.works[work].tracks) {
      rows += fmt::format("{},{},{},{},{}\n", work + 1, csv_cell(id), recording, csv_cell(title),
                          csv_cell(artist));
    }
  }
  return rows;
}

std::string grouping_table(const Grouping& grouping) {
  Table table("ttrrlp", true);
  table.add({"title", "artist", "work", "recording", "", "source"});
  for (std::size_t work = 0; work < grouping.works.size(); ++work) {
    std::size_t last_recording = 0;
    for (const auto& [id, title, artist, recording] : grouping.works[work].tracks) {
      const TrackCells track(id, title);
      const bool is_copy = std::exchange(last_recording, recording) == recording;
      table.add({track.title, artist, std::to_string(work + 1), std::to_string(recording),
                 is_copy ? "copy" : "", track.source});
    }
    table.add({});
  }
  return (grouping.works.empty() ? "" : table.text()) + summary_text(grouping) + '\n';
}

}  // namespace

ExitStatus run_group(const Arguments& arguments, const Runtime& runtime) {
  const Catalog catalog = Catalog::open(arguments.catalog);
  check_results(arguments);
  const System system = chosen_system(arguments.model, arguments, catalog);
  GroupOptions options{only_list(arguments, runtime)};
  if (arguments.rerank) options.rerank = system.settings().rerank;
  const Grouping grouping = group(catalog, system.model(), options, runtime);

  // The files come first, so that a reader that closes the pipe does not cost a long job's result.
  if (arguments.output) write_cliques(grouping.cliques(), *arguments.output);
  if (arguments.report) write_report(catalog, grouping, *arguments.report, runtime);
  if (arguments.format == Format::json)
    print_records(std::array{grouping_record(grouping, system)}, Format::json);
  if (arguments.format == Format::csv) print(grouping_csv(grouping));
  if (arguments.format == Format::table) print(grouping_table(grouping));
  return done;
}

}  // namespace coverseek::program
