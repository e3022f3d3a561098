// The pages of a search, a scan and a grouping. Each has a section for a query or a work, and in it
// a row for each pair of tracks.

#include <fmt/format.h>

#include <cmath>

#include "backend/context.hpp"
#include "base/output_file.hpp"
#include "coverseek/report.hpp"
#include "coverseek/text.hpp"
#include "report/excerpt.hpp"
#include "report/markup.hpp"
#include "report/page_opening.hpp"
#include "report/pair_cells.hpp"
#include "report/player.hpp"

namespace coverseek {
namespace {

constexpr std::size_t most_page_rows = 20'000;

struct PageSection {
  std::string html;
  std::size_t rows = 0;
};

std::string name_and_source(const Playable& track) {
  return fmt::format("{0}<small class='source' title='{1}'><bdi>{1}</bdi></small>",
                     escaped(track.name, 120), escaped(track.source));
}

std::string paragraph(std::string_view text) {
  return text.empty() ? "" : fmt::format("<p>{}</p>\n", escaped(text));
}

std::string query_heading(const Playable& query, const std::string& problem) {
  return fmt::format(
      "<h2>{}</h2>\n{}", name_and_source(query),
      problem.empty() ? "" : fmt::format("<p class='caveat'>Skipped: {}</p>\n", escaped(problem)));
}

/// A table whose rows start with a number and a name, or nothing if there are none.
std::string numbered_table(std::string_view heading, std::string_view others,
                           std::string_view rows) {
  if (rows.empty()) return "";
  return fmt::format("<table>\n<tr><th class='place'><th class='name'>{}{}\n{}</table>\n", heading,
                     others, rows);
}

std::string numbered_row(std::size_t number, std::string_view name, std::string_view cells) {
  return fmt::format("<tr><td>{}<td class='name'>{}{}\n", number, name, cells);
}

/// In place of `pair_cells`, where there is no alignment to show.
std::string lone_cells(std::string_view note, std::string_view button) {
  return fmt::format("<td colspan='4' class='name'><small>{}</small><td class='pair'>{}", note,
                     button);
}

bool has_nothing_to_show(const Answer& answer) {
  return answer.matches.empty() && answer.problem.empty();
}

PageSection answer_section(const Store& store, const Answer& answer, const Runtime& runtime) {
  if (has_nothing_to_show(answer)) return {};
  const Playable query = playable(store, answer.query, runtime);
  std::string rows;
  std::size_t rank = 0;
  for (const Match& match : answer.matches) {
    const Playable track = playable(store, match.id, runtime);
    rows += numbered_row(
        ++rank, name_and_source(track),
        match.alignment ? pair_cells(query, track, *match.alignment, runtime)
                        : lone_cells(fmt::format("Not aligned; distance {:#.5g}", match.distance),
                                     play_button(query, "A") + ' ' + play_button(track, "B")));
  }
  return {query_heading(query, answer.problem) + paragraph(no_cover_text(answer)) +
              numbered_table("Match", pair_headings, rows) +
              paragraph(answer.more_covers ? "More tracks pass as covers or copies." : ""),
          rank};
}

/// The recording as a bar, with a button for each segment. Its value is the segment's row.
std::string timeline(const SetList& list) {
  const Extent whole = Extent::of(list.whole);
  std::string html =
      fmt::format("<div class='timeline' data-shown='{:.2f} {:.2f}'>\n", whole.from, whole.to);
  std::size_t number = 0;
  for (const auto& [stretch, match] : list.segments) {
    const Extent part = Extent::of(stretch);
    html += fmt::format(
        "<button class='{0}' value='{1}' style='left:{2:.2f}%;width:{3:.2f}%' title='{4}: {5}'>"
        "<b>{1}</b> {6}</button>\n",
        to_string(match && match->alignment ? match->alignment->verdict : Verdict::none), ++number,
        whole.percent(part.from), whole.percent(part.to) - whole.percent(part.from),
        stretch_text(stretch),
        match ? escaped(track_name(match->id, match->title, match->artist)) : "Unidentified",
        match ? escaped(track_name(match->id, match->title, "")) : "");
  }
  constexpr double last_label = 94;  // percent; one further right would not fit
  const long step = tick_step(whole.to, whole.timed);
  for (long tick = 0; whole.to > whole.from && whole.percent(tick) < last_label; tick += step) {
    html += fmt::format("<small style='left:{:.2f}%'>{}</small>", whole.percent(tick),
                        whole.timed ? duration_text(tick) : std::to_string(tick));
  }
  return html + "</div>\n";
}

PageSection set_list_section(const Store& store, const SetList& list, const Runtime& runtime) {
  const Playable recording = playable(store, list.query, runtime);
  const std::string heading = query_heading(recording, list.problem);
  if (!list.problem.empty()) return {heading};
  std::string rows;
  std::size_t number = 0;
  for (const auto& [stretch, match] : list.segments) {
    if (match && match->alignment) {
      const Playable track = playable(store, match->id, runtime);
      rows += numbered_row(++number, name_and_source(track),
                           pair_cells(recording, track, *match->alignment, runtime, stretch));
    } else {
      rows += numbered_row(++number, "<em>Unidentified</em>",
                           lone_cells("", play_button(recording, "A", stretch)));
    }
  }
  return {heading + paragraph(summary_text(list)) + timeline(list) +
              numbered_table("Track", pair_headings, rows),
          number};
}

PageSection work_section(const Store& store, const Work& work, const Runtime& runtime) {
  std::vector<Playable> tracks;
  std::string versions;
  std::size_t recordings = 0;
  std::size_t original = 0;  // the first track of the recording at hand
  for (std::size_t i = 0; i < work.tracks.size(); ++i) {
    const Playable& track = tracks.emplace_back(playable(store, work.tracks[i].id, runtime));
    if (i == 0 || work.tracks[i].recording != work.tracks[original].recording) {
      original = i;
      ++recordings;
    }
    const std::string copy =
        original == i ? "" : fmt::format("<span class='copy'>copy of {}</span>", original + 1);
    versions += numbered_row(
        i + 1, name_and_source(track),
        fmt::format("<td class='verdict'>{}<td>{}", copy, play_button(track, "", track.whole())));
  }
  std::string links;
  for (const auto& [a, b, alignment] : work.links) {
    const auto side = [&](std::string_view letter, std::size_t i) {
      return fmt::format("<div class='line'><b>{}</b> {}. {}</div>", letter, i + 1,
                         escaped(tracks.at(i).name));
    };
    links += fmt::format("<tr><td><td class='name'>{}{}{}\n", side("A", a), side("B", b),
                         pair_cells(tracks.at(a), tracks.at(b), alignment, runtime));
  }
  const auto titled = std::ranges::find_if(
      work.tracks, [](const Version& version) { return !version.title.empty(); });
  const std::string heading =
      fmt::format("<h2>{}<small>{}, {}</small></h2>\n",
                  escaped(titled == work.tracks.end() ? tracks.at(0).name : titled->title, 120),
                  counted(tracks.size(), "track"), counted(recordings, "recording"));
  return {heading + numbered_table("Track", "<th class='copies'><th class='button'>", versions) +
              numbered_table("What joins them", pair_headings, links),
          tracks.size() + work.links.size()};
}

struct PageWords {
  std::string_view subject;  ///< before the catalog's name
  std::string summary;
  std::string_view items;  ///< what the sections are of
};

template <class Item>
void write_sections(const Store& store, const PageWords& words, std::span<const Item> items,
                    PageSection (*section_of)(const Store&, const Item&, const Runtime&),
                    const std::filesystem::path& path, const Runtime& runtime) {
  check_output(path, OutputKind::report);
  const Progress progress(runtime, "writing the report", items.size());
  // The job has given its notes already, and single pairs are too little work for a GPU.
  const Runtime quiet(RuntimeOptions{Device::cpu, runtime.threads()});
  std::string sections;
  std::size_t shown = 0;
  for (std::size_t rows = 0; shown < items.size() && rows < most_page_rows; ++shown) {
    const PageSection section = section_of(store, items[shown], quiet);
    progress.reach(shown + 1);
    if (section.html.empty()) continue;
    sections += fmt::format("<section>\n{}</section>\n", section.html);
    rows += std::max<std::size_t>(section.rows, 1);
  }
  progress.reach(items.size());

  std::string html = page_opening(words.subject, store, player_style) + paragraph(words.summary);
  html +=
      "<p>Press <b>A</b> or <b>B</b> to play from the matching moment, or a bar to play from "
      "there. ⇄, or the key S, goes to the same place in the other track.</p>\n";
  if (shown < items.size()) {
    const std::string cut =
        fmt::format("has room for only the first {} of the {} {}", fmt::group_digits(shown),
                    fmt::group_digits(items.size()), words.items);
    html += fmt::format("<p class='caveat'>This page {}.</p>\n", cut);
    runtime.notice("the report " + cut);
  }
  if (shown > 1) html += "<input type='search' placeholder='Find a title, an artist or a file'>\n";
  html.append(sections).append(player_html).append("</html>\n");
  write_output(path, OutputKind::report, [&](const Writer& write) { write(bytes_of(html)); });
}

}  // namespace

void write_report(const Catalog& catalog, std::span<const Answer> answers,
                  const std::filesystem::path& path, const Runtime& runtime) {
  const std::string summary = fmt::format(
      "{}, {} with a likely cover or copy.{} A is the query, and B the match.",
      counted(answers.size(), "query", "queries"),
      fmt::group_digits(std::ranges::count_if(answers, &Answer::has_cover)),
      std::ranges::any_of(answers, has_nothing_to_show) ? " Those with no match are left out."
                                                        : "");
  write_sections(catalog.store(), {"Matches in", summary, "queries"}, answers, answer_section, path,
                 runtime);
}

void write_report(const Catalog& catalog, std::span<const SetList> lists,
                  const std::filesystem::path& path, const Runtime& runtime) {
  const std::string summary = fmt::format("{}. A is the recording, and B the catalog's track.",
                                          counted(lists.size(), "recording"));
  write_sections(catalog.store(), {"Set lists from", summary, "recordings"}, lists,
                 set_list_section, path, runtime);
}

void write_report(const Catalog& catalog, const Grouping& grouping,
                  const std::filesystem::path& path, const Runtime& runtime) {
  write_sections<Work>(catalog.store(), {"Works in", summary_text(grouping), "works"},
                       grouping.works, work_section, path, runtime);
}

}  // namespace coverseek
