#include "coverseek/lists.hpp"

#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "base/fail.hpp"
#include "base/output_file.hpp"
#include "base/own_output.hpp"
#include "base/text.hpp"
#include "input/list_entries.hpp"

namespace coverseek {
namespace {

using Entries = std::vector<ListEntry>;

constexpr std::size_t longest_list = std::size_t{1} << 30;

/// Returns `convert(entries, notes)`. Errors and notes get the name of the file.
template <class Convert>
auto read_list(const std::filesystem::path& path, ListUse use, const Runtime& runtime,
               const ListReader::CountKnown& count_known, Convert convert) {
  ListNotes notes;
  auto result = about(path, [&] {
    return convert(parse_list(read_file(path, longest_list), use, notes, count_known), notes);
  });
  for (const std::string& note : notes) runtime.notice(fmt::format("{}: {}", path.string(), note));
  return result;
}

/// What is left of a work's name without the ways in which people vary it: letter case, spacing, a
/// full stop at the end, and the ".0" that a number gets in a column of floats.
std::string work_key(std::string_view work) {
  std::string key = folded(work);
  const auto both_spaces = [](char a, char b) { return a == ' ' && b == ' '; };
  key.erase(std::ranges::unique(key, both_spaces).begin(), key.end());
  if (key.ends_with(".0") && to_number<double>(key)) key.pop_back();
  if (key.ends_with('.')) key.pop_back();
  return key;
}

/// What people and programs put in a cell whose value they do not know.
bool is_placeholder(std::string_view work) {
  const std::string key = folded(work);
  const bool is_formula_error = key.starts_with('#') && (key.ends_with('!') || key.ends_with('?'));
  return is_formula_error ||
         std::ranges::count(split("- -1 ? #n/a n/a na nan inf none null unknown", ' '), key) > 0;
}

Cliques to_cliques(const Entries& entries, ListNotes& notes) {
  struct Work {
    std::size_t clique;
    std::string_view spelling;
  };
  struct Listing {
    std::size_t clique;
    const ListEntry* entry;
  };
  Cliques cliques;
  std::unordered_map<std::string, Work> works;
  std::unordered_map<std::string, Listing> tracks;
  tracks.reserve(entries.size());
  std::set<std::pair<std::string_view, std::string_view>> respelled;
  for (const ListEntry& entry : entries) {
    const Work& work =
        works.try_emplace(work_key(entry.work), Work{cliques.size(), entry.work}).first->second;
    if (work.clique == cliques.size()) {
      cliques.emplace_back();
      if (is_placeholder(entry.work)) {
        notes.push_back(fmt::format(
            "'{}' is taken for the name of a work, so all its tracks count as covers of each other",
            entry.work));
      }
    }
    if (normalized(work.spelling) != normalized(entry.work)) {
      respelled.emplace(work.spelling, entry.work);
    }
    const auto [clique, first] =
        tracks.try_emplace(normalized(entry.track), Listing{work.clique, &entry}).first->second;
    if (clique != work.clique) {
      fail("track '{}' is in two works, {}", entry.track,
           entry.line > 0 ? fmt::format("on lines {} and {}", first->line, entry.line)
                          : fmt::format("'{}' and '{}'", first->work, entry.work));
    }
    if (first == &entry) cliques[clique].push_back(entry.track);
  }
  if (!respelled.empty()) {
    const auto [one, other] = *respelled.begin();
    const std::size_t more = respelled.size() - 1;
    notes.push_back(fmt::format("'{}' and '{}' are taken for one work{}", one, other,
                                more > 0 ? fmt::format(", and so are {} more pairs", more) : ""));
  }
  return cliques;
}

std::vector<Triplet> to_triplets(const Entries& entries) {
  std::vector<Triplet> triplets;
  for (std::size_t first = 0, end = 0; first < entries.size(); first = end) {
    if (entries[first].line == 0) fail("is JSON, but triplets must be a track a line");
    while (end < entries.size() && entries[end].work == entries[first].work) ++end;
    if (end - first != 3) {
      fail(
          "line {}: a triplet is a line that starts with %, then three tracks: the query, its "
          "cover and another",
          entries[first].line);
    }
    triplets.push_back({entries[first].track, entries[first + 1].track, entries[first + 2].track});
  }
  return triplets;
}

Names to_names(Entries entries, const ListNotes& /*notes*/) {
  Names names;
  for (ListEntry& entry : entries) names.push_back(std::move(entry.track));
  return names;
}

}  // namespace

Cliques ListReader::cliques(const std::filesystem::path& path) const {
  return read_list(path, ListUse::works, runtime_, count_known_, to_cliques);
}

Names ListReader::names(const std::filesystem::path& path) const {
  return read_list(path, ListUse::names, runtime_, count_known_, to_names);
}

Names ListReader::ids(const std::filesystem::path& path) const {
  return read_list(path, ListUse::ids, runtime_, count_known_, to_names);
}

Cliques read_cliques(const std::filesystem::path& path, const Runtime& runtime) {
  return ListReader(runtime).cliques(path);
}

Names read_names(const std::filesystem::path& path, const Runtime& runtime) {
  return ListReader(runtime).names(path);
}

Names read_ids(const std::filesystem::path& path, const Runtime& runtime) {
  return ListReader(runtime).ids(path);
}

std::vector<Triplet> read_triplets(const std::filesystem::path& path, const Runtime& runtime) {
  return read_list(path, ListUse::works, runtime, {},
                   [](const auto& entries, const ListNotes&) { return to_triplets(entries); });
}

Cliques paired_cliques(const Names& queries, const Names& references) {
  std::unordered_set<std::string_view> names(queries.begin(), queries.end());
  names.insert(references.begin(), references.end());
  if (queries.size() != references.size() || names.size() != 2 * queries.size()) return {};
  Cliques cliques;
  for (std::size_t i = 0; i < queries.size(); ++i) cliques.push_back({queries[i], references[i]});
  return cliques;
}

Cliques folder_cliques(const Names& paths) {
  std::map<std::string, std::set<std::string>> folders;
  for (const std::string& path : paths) {
    const std::size_t slash = path.find_last_of("/\\");
    if (slash == path.npos) fail("'{}' is in no folder, so its work is not known", path);
    folders[path.substr(0, slash)].insert(path);
  }
  if (folders.size() == 1) {
    fail("all the tracks are in {}, so all would be covers of one work; use a list of covers",
         folders.begin()->first);
  }
  Cliques cliques;
  for (const auto& [folder, names] : folders) cliques.emplace_back(names.begin(), names.end());
  return cliques;
}

void write_cliques(const Cliques& cliques, const std::filesystem::path& path) {
  std::string text(cliques_header);
  for (std::size_t work = 0; work < cliques.size(); ++work) {
    for (const std::string& name : cliques[work]) text += cliques_row(work + 1, name);
  }
  write_output(path, OutputKind::cliques, [&](const Writer& write) { write(bytes_of(text)); });
}

}  // namespace coverseek
