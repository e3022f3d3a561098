#include <fmt/compile.h>
#include <fmt/format.h>

#include <utility>

#include "commands.hpp"
#include "track_text.hpp"

namespace coverseek::program {
namespace {

// These are written straight to text, as a catalog may have millions of tracks.

std::string tracks_as_json(std::span<const TrackInfo> tracks) {
  std::string lines;
  for (const TrackInfo& track : tracks) {
    add_json_string(lines += R"({"id":)", track.id);
    add_json_tags(lines, track);
    add_json_string(lines += R"(,"front_end":)", track.front_end);
    lines += fmt::format(FMT_COMPILE(",\"beats\":{}}}\n"), track.beats);
  }
  return lines;
}

std::string tracks_as_csv(std::span<const TrackInfo> tracks) {
  std::string rows;
  for (const auto& [id, title, artist, album, composer, isrc, front_end, beats] : tracks) {
    for (const auto* text : {&id, &title, &artist, &album, &composer, &isrc, &front_end})
      (rows += csv_cell(*text)) += ',';
    (rows += std::to_string(beats)) += '\n';
  }
  return rows;
}

/// Each batch has its own columns, so the header is shown again if it differs from `last_header`.
std::string tracks_as_table(std::span<const TrackInfo> tracks, std::string& last_header) {
  Table table("ttrp", true);
  table.add({"title", "artist", "beats", "source"});
  for (const TrackInfo& track : tracks) {
    const TrackCells cells(track.id, track.title);
    table.add({cells.title, track.artist, std::to_string(track.beats), cells.source});
  }
  std::string text = table.text();
  const std::string header = text.substr(0, text.find('\n') + 1);
  if (std::exchange(last_header, header) == header) text.erase(0, header.size());
  return text;
}

}  // namespace

ExitStatus run_list(const Arguments& arguments, const Runtime& runtime) {
  const Catalog catalog = Catalog::open(arguments.catalog);
  const TrackFilter filter{arguments.text, only_list(arguments, runtime)};
  const Format format = arguments.format;
  if (format == Format::csv) print("id,title,artist,album,composer,isrc,front_end,beats\n");
  std::size_t count = 0;
  std::string header;
  const auto show = [&](const std::vector<TrackInfo>& tracks) {
    if (format == Format::json) print(tracks_as_json(tracks));
    if (format == Format::csv) print(tracks_as_csv(tracks));
    if (format == Format::table) print(tracks_as_table(tracks, header));
    count += tracks.size();
  };
  catalog.list_tracks(filter, show, runtime);
  if (count == 0) {
    runtime.notice(filter.text.empty()
                       ? "there are no tracks to list"
                       : fmt::format("no track's id, title or artist holds '{}'", filter.text));
  }
  return done;
}

}  // namespace coverseek::program
