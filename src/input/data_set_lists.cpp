#include "input/data_set_lists.hpp"

#include <cmath>
#include <unordered_map>
#include <unordered_set>

#include "base/csv.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "input/list_columns.hpp"

namespace coverseek {
namespace {

constexpr std::string_view video_pattern = "youtube_id";

/// The id in youtube.com/watch?v=ID&t=1 or youtu.be/ID.
std::string_view video_id(std::string_view url) {
  const std::size_t key = url.find("v=");
  url.remove_prefix(key != url.npos ? key + 2 : url.rfind('/') + 1);
  return url.substr(0, url.find_first_of("&?#"));
}

/// The digits of a whole number, which a column of floats would write as "12.0". Else empty.
std::string whole_number(const std::string& field) {
  if (to_number<std::size_t>(field)) return field;
  const double value = to_number<double>(field).value_or(-1);
  return value >= 0 && value < 1e9 && value == std::floor(value) ? fmt::format("{:.0f}", value)
                                                                 : "";
}

/// The lines of a list that may be SHS100K's.
struct NumberedRows {
  Names sets, versions;
  Names videos;  ///< empty strings but in the file `list`
  std::vector<std::size_t> lines;
  std::vector<std::size_t> titles;
  std::vector<std::size_t> damaged;  ///< the lines that are neither rows nor titles
};

/// Gives up, with no rows, as soon as the lines show that they are some other list.
NumberedRows numbered_rows(std::span<const std::string_view> lines, char delimiter,
                           const std::function<bool(std::size_t)>& is_skipped) {
  NumberedRows rows;
  for (std::size_t number = 1; number <= lines.size(); ++number) {
    if (is_skipped(number)) continue;
    const std::string_view line = lines[number - 1];
    CsvReader row(line, delimiter);
    row.next();
    Fields fields = row.fields();
    std::erase(fields, "");
    fields.resize(std::max<std::size_t>(fields.size(), 2));
    if (column_name(fields[0]) == "setid" && column_name(fields[1]) == "verid") continue;
    const std::string set = whole_number(fields[0]), version = whole_number(fields[1]);
    if (set.empty() || version.empty()) {
      const bool is_above = rows.lines.empty();
      if (is_above && (line.starts_with('%') || parse_header(line, number))) return {};
      (is_above && set.empty() && version.empty() ? rows.titles : rows.damaged).push_back(number);
      if (rows.titles.size() + rows.damaged.size() > header_lines) return {};
      continue;
    }
    // The file `list` goes on with the title, the performer, the address and a status.
    const auto url =
        std::ranges::find_if(fields, [](const auto& field) { return field.starts_with("http"); });
    if (rows.lines.empty() && fields.size() > 2 && url == fields.end()) return {};
    rows.sets.push_back(set);
    rows.versions.push_back(version);
    rows.videos.emplace_back(url != fields.end() ? video_id(*url) : "");
    rows.lines.push_back(number);
  }
  return rows;
}

std::size_t count_distinct(const Names& names) {
  return std::unordered_set<std::string_view>(names.begin(), names.end()).size();
}

std::optional<DataSetList> shs100k_list(NumberedRows rows) {
  const auto joined = [&](char joint) {
    Names names;
    for (std::size_t i = 0; i < rows.sets.size(); ++i)
      names.push_back(rows.sets[i] + joint + rows.versions[i]);
    return names;
  };
  DataSetList list{"SHS100K",
                   {},
                   {{"set_id_ver_id", joined('_')},
                    {"set_id-ver_id", joined('-')},
                    {"set_id/ver_id", joined('/')}},
                   rows.titles};

  // Versions are counted within each set, so both numbers repeat. If only the first does, the
  // second may well be a track's id, as in any table with no header.
  const std::size_t tracks = count_distinct(list.namings[0].names);
  if (count_distinct(rows.sets) == tracks) return {};
  const bool has_videos = !rows.videos[0].empty();
  const bool may_be_ordinary = count_distinct(rows.versions) == tracks && !has_videos;
  if (!rows.damaged.empty()) {
    if (may_be_ordinary) return {};
    fail("looks like a list of SHS100K, but line {} does not start with two whole numbers",
         rows.damaged[0]);
  }

  for (std::size_t i = 0; i < rows.lines.size(); ++i) {
    list.entries.push_back({"", rows.sets[i], rows.lines[i]});
    if (rows.videos[i].empty()) rows.videos[i] = list.namings[0].names[i];
  }
  if (has_videos) list.namings.push_back({video_pattern, std::move(rows.videos)});
  if (may_be_ordinary) list.namings.insert(list.namings.begin(), {"", std::move(rows.versions)});
  return list;
}

/// Of equals, the earliest. A sample of a long list is tried first, as that is nearly always
/// enough.
std::size_t best_naming(std::span<const Naming> namings,
                        const ListReader::CountKnown& count_known) {
  constexpr std::size_t sample_size = 2000;
  if (!count_known) return 0;
  const std::size_t size = namings[0].names.size();
  for (std::size_t step = size / sample_size + 1;; step = 1) {
    std::vector<std::size_t> counts;
    for (const Naming& naming : namings) {
      Names sample;
      for (std::size_t i = 0; i < size; i += step) sample.push_back(naming.names[i]);
      counts.push_back(count_known(sample));
    }
    const auto most = std::ranges::max_element(counts);
    if (*most > 0 || step == 1) return most - counts.begin();
  }
}

/// Both data sets give some videos to two works, which cannot both be right.
void keep_in_first_work(std::vector<ListEntry>& entries, ListNotes& notes) {
  std::unordered_map<std::string, std::string> works;  // of each video
  works.reserve(entries.size());
  std::string example;
  const std::size_t dropped = std::erase_if(entries, [&](const ListEntry& entry) {
    if (works.try_emplace(entry.track, entry.work).first->second == entry.work) return false;
    example = entry.track;
    return true;
  });
  if (dropped == 0) return;
  notes.push_back(fmt::format(
      "{} of its entries, such as '{}', give a video to a second work; it counts only in the first",
      dropped, example));
}

}  // namespace

std::optional<DataSetList> parse_shs100k(std::span<const std::string_view> lines,
                                         const std::function<bool(std::size_t)>& is_skipped) {
  for (const char delimiter : {'\t', ',', ';', '|', ' '}) {
    if (auto list = shs100k_list(numbered_rows(lines, delimiter, is_skipped))) return list;
  }
  return {};
}

DataSetList discogs_list(std::vector<JsonMember> members) {
  DataSetList list{"Discogs-VI", {}, {{video_pattern}, {"version_id"}, {"clique_id:version_id"}}};
  for (JsonMember& member : members) {
    list.namings[0].names.push_back(member.video.empty() ? member.name : std::move(member.video));
    list.namings[2].names.push_back(member.group + ':' + member.name);
    list.namings[1].names.push_back(std::move(member.name));
    list.entries.push_back({"", std::move(member.group), 0});
  }
  return list;
}

std::vector<ListEntry> named_entries(DataSetList list, ListUse use,
                                     const ListReader::CountKnown& count_known, ListNotes& notes) {
  auto& [pattern, names] = list.namings[best_naming(list.namings, count_known)];
  if (pattern.empty()) return {};
  notes.push_back(fmt::format("is taken for a list of {}, whose tracks are named {}, such as '{}'",
                              list.data_set, pattern, names[0]));
  for (std::size_t i = 0; i < names.size(); ++i) list.entries[i].track = std::move(names[i]);
  if (pattern == video_pattern && use == ListUse::works) keep_in_first_work(list.entries, notes);
  return std::move(list.entries);
}

}  // namespace coverseek
