#include "input/data_set_lists.hpp"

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

std::optional<DataSetList> shs100k_rows(std::span<const std::string_view> lines, char delimiter,
                                        const std::function<bool(std::size_t)>& is_skipped) {
  DataSetList list{"SHS100K"};
  Names versions, videos;
  for (std::size_t number = 1; number <= lines.size(); ++number) {
    if (is_skipped(number)) continue;
    CsvReader row(lines[number - 1], delimiter);
    row.next();
    Fields fields = row.fields();
    while (!fields.empty() && fields.back().empty()) fields.pop_back();
    if (fields.size() > 1 && column_name(fields[0]) == "setid" && column_name(fields[1]) == "verid")
      continue;
    if (fields.size() < 2 || !to_number<std::size_t>(fields[0]) ||
        !to_number<std::size_t>(fields[1])) {
      // A title may stand above the rows, but any other header makes an ordinary table of them.
      if (!list.entries.empty() || number > header_lines || lines[number - 1].starts_with('%') ||
          parse_header(lines[number - 1], number))
        return {};
      list.titles.push_back(number);
      continue;
    }
    // The file `list` goes on with the title, the performer, the address and a status.
    const auto url =
        std::ranges::find_if(fields, [](const auto& field) { return field.starts_with("http"); });
    if (list.entries.empty() && fields.size() > 2 && (fields.size() < 5 || url == fields.end()))
      return {};
    list.entries.push_back({"", fields[0], number});
    versions.push_back(fields[1]);
    videos.emplace_back(url != fields.end() ? video_id(*url) : "");
  }

  // Versions are counted within each set, so both numbers repeat. If only the first does, the
  // second may well be a track's id, as in any table with no header.
  std::unordered_set<std::string_view> sets, ids;
  std::unordered_set<std::string> pairs;
  for (std::size_t i = 0; i < versions.size(); ++i) {
    sets.insert(list.entries[i].work);
    ids.insert(versions[i]);
    pairs.insert(list.entries[i].work + ' ' + versions[i]);
  }
  if (sets.size() == pairs.size()) return {};
  if (ids.size() == pairs.size() && videos[0].empty()) {
    list.namings.push_back({"", versions});
  }
  for (const std::string_view pattern : {"set_id_ver_id", "set_id-ver_id", "set_id/ver_id"}) {
    const char joint = pattern[std::string_view("set_id").size()];
    Names& names = list.namings.emplace_back(Naming{pattern}).names;
    for (std::size_t i = 0; i < versions.size(); ++i)
      names.push_back(list.entries[i].work + joint + versions[i]);
  }
  if (!videos[0].empty()) {
    for (std::size_t i = 0; i < videos.size(); ++i) {
      if (videos[i].empty()) videos[i] = list.namings[0].names[i];
    }
    list.namings.push_back({video_pattern, std::move(videos)});
  }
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
    if (auto list = shs100k_rows(lines, delimiter, is_skipped)) return list;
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
