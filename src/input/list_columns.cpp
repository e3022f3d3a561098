#include "input/list_columns.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <unordered_set>

#include "base/csv.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "coverseek/lists.hpp"

namespace coverseek {
namespace {

// The names of columns, as `column_name` spells them. Of several in a header, the earliest here
// wins. A song or a title is the track only if no other column is, and else may be the work.
constexpr std::string_view track_columns =
    "trackid path filepath trackpath audiopath fullpath file filename audiofile performanceid "
    "perfid recordingid versionid coverid tid track recording performance version cover audio id "
    "trackname name tracks files paths ids songid song title";
constexpr std::string_view work_columns =
    "workid cliqueid clique work compositionid composition groupid group setid songid song "
    "worktitle workname songtitle songname label title";

}  // namespace

std::string column_name(std::string_view field) {
  std::string name = folded(field);
  std::erase_if(name,
                [](char c) { return std::string_view(" _-.#*:\n").find(c) != std::string::npos; });
  return name;
}

std::optional<std::size_t> find_column(const Fields& fields, std::string_view names,
                                       std::optional<std::size_t> taken) {
  Fields spelled(fields.size());
  std::ranges::transform(fields, spelled.begin(), column_name);
  if (taken) spelled[*taken].clear();
  for (const std::string_view name : split(names, ' ')) {
    const auto found = std::ranges::find(spelled, name);
    if (found != spelled.end()) return found - spelled.begin();
  }
  return {};
}

ListColumns find_list_columns(const Fields& header) {
  const auto track = find_column(header, track_columns);
  return {track, find_column(header, work_columns, track)};
}

std::optional<Header> parse_header(std::string_view line, std::size_t number) {
  for (const char delimiter : delimiters) {
    CsvReader row(line, delimiter);
    if (!row.next()) break;
    // Alone, these are more likely to name a track, such as cover.mp3.
    if (row.fields().size() == 1 && find_column(row.fields(), "audio cover song title")) continue;
    if (const auto [track, work] = find_list_columns(row.fields()); track)
      return Header{number, delimiter, row.fields(), *track, work};
  }
  return {};
}

std::optional<std::size_t> find_work_column(
    const std::vector<std::pair<Fields, std::size_t>>& rows) {
  std::set<Fields> distinct;
  for (const auto& [fields, line] : rows) {
    if (fields.size() != 2 || fields[0].empty() || fields[1].empty()) return {};
    distinct.insert({normalized(fields[0]), normalized(fields[1])});
  }
  std::array<bool, 2> repeats{};
  std::array<bool, 2> has_only_files{true, true};
  for (const std::size_t column : {0, 1}) {
    std::unordered_set<std::string> seen;
    for (const Fields& fields : distinct) {
      repeats[column] |= !seen.insert(folded(fields[column])).second;
      has_only_files[column] &= file_kind(fields[column]) != FileKind::other;
    }
  }
  const std::size_t work = repeats[0] ? 0 : 1;
  if (repeats[0] == repeats[1] || has_only_files[work]) return {};
  return work;
}

}  // namespace coverseek
