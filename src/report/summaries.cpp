// A result in one sentence, for a terminal and for a page.

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "coverseek/report.hpp"
#include "coverseek/text.hpp"

namespace coverseek {

std::string no_cover_text(const Answer& answer) {
  if (answer.rerank == 0 || answer.has_cover() || answer.more_covers) return "";
  if (answer.matches.empty()) return "No cover found.";
  const bool has_possible = std::ranges::any_of(answer.matches, [](const Match& match) {
    return match.alignment && match.alignment->verdict != Verdict::none;
  });
  return has_possible ? "No cover found, but a possible one is worth a listen."
                      : "No cover found. The best matches are no better than chance would give.";
}

std::string summary_text(const SetList& list) {
  const auto unidentified = static_cast<std::size_t>(
      std::ranges::count_if(list.segments, [](const Segment& segment) { return !segment.match; }));
  const std::string length = std::isnan(list.whole.end) ? counted(list.whole.end_beat, "beat")
                                                        : duration_text(list.whole.end);
  const std::string found =
      fmt::format("{} in {}", counted(list.segments.size() - unidentified, "performance"), length);
  if (unidentified == 0) return found + '.';
  return fmt::format("{}, and {}.", found,
                     counted(unidentified, "unidentified stretch", "unidentified stretches"));
}

std::string summary_text(const Grouping& grouping) {
  const std::string all = counted(grouping.tracks, "track");
  if (grouping.works.empty()) return fmt::format("No covers or copies found among {}.", all);
  std::size_t tracks = 0;
  std::set<std::size_t> recordings;
  for (const Work& work : grouping.works) {
    tracks += work.tracks.size();
    for (const Version& version : work.tracks) recordings.insert(version.recording);
  }
  return fmt::format("{} {} of the {}, in {}.",
                     counted(grouping.works.size(), "work holds", "works hold"),
                     fmt::group_digits(tracks), all, counted(recordings.size(), "recording"));
}

}  // namespace coverseek
