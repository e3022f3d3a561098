#include "input/list_entries.hpp"

#include <nlohmann/json.hpp>
#include <optional>
#include <unordered_map>

#include "base/csv.hpp"
#include "base/fail.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"

namespace coverseek {
namespace {

using Entries = std::vector<ListEntry>;

/// A table's header is looked for in this many lines: a title and notes may stand above it.
constexpr std::size_t header_lines = 50;
constexpr char delimiters[] = {',', ';', '\t', '|'};

/// Without a byte order mark, and with '\n' for every kind of line end.
std::string plain_text(std::string_view bytes) {
  if (bytes.find('\0') != bytes.npos) fail("is not UTF-8 text; if it is UTF-16, save it as UTF-8");
  if (bytes.starts_with("\ufeff")) bytes.remove_prefix(3);
  std::string text;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (!bytes.substr(i).starts_with("\r\n")) text += bytes[i] == '\r' ? '\n' : bytes[i];
  }
  return text;
}

/// Where a table has its columns.
struct Header {
  char delimiter;
  std::size_t columns;
  std::size_t track;
  std::optional<std::size_t> work;
};

/// "Track ID", "track-id" and "trackId" all name the column `track_id`.
std::optional<std::size_t> find_column(const std::vector<std::string>& fields,
                                       std::string_view name) {
  std::optional<std::size_t> found;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    std::string letters = lower_case(fields[i]);
    std::erase_if(letters, [](char c) { return c == ' ' || c == '_' || c == '-' || c == '#'; });
    if (letters != std::string(name) + "id") continue;
    if (found) fail("columns {} and {} are both named {}_id", *found + 1, i + 1, name);
    found = i;
  }
  return found;
}

std::optional<Header> parse_header(std::string_view line) {
  for (const char delimiter : delimiters) {
    CsvReader row(line, delimiter);
    if (!row.next()) break;
    if (const auto track = find_column(row.fields(), "track")) {
      return Header{delimiter, row.fields().size(), *track, find_column(row.fields(), "work")};
    }
  }
  return {};
}

/// "#9 Dream" is a title, so a comment has a space after the sign, or too few fields for a row.
bool is_comment(std::span<const std::string> fields, const Header& header) {
  const std::size_t last = std::max(header.track, header.work.value_or(0));
  const bool too_few = last > 0 && (last >= fields.size() || fields[last].empty());
  return fields[0].starts_with("# ") || (fields[0].starts_with('#') && too_few);
}

Entries parse_table(CsvReader rows, const Header& header) {
  Entries entries;
  const auto is_empty = [](const std::string& field) { return field.empty(); };
  while (rows.next()) {
    const std::span<const std::string> fields = rows.fields();
    if (rows.unclosed()) fail("line {} opens a quote that is never closed", rows.line());
    if (std::ranges::all_of(fields, is_empty) || is_comment(fields, header)) continue;
    if (find_column(rows.fields(), "track") == header.track) continue;  // joined files
    if (!std::ranges::all_of(fields.subspan(std::min(header.columns, fields.size())), is_empty)) {
      fail("line {} has more fields than the header; put quotes around a name with '{}' in it",
           rows.line(), header.delimiter);
    }
    const auto field = [&](std::size_t column, std::string_view name) {
      if (column >= fields.size() || fields[column].empty()) {
        fail("line {} has no {}", rows.line(), name);
      }
      return std::string(without_guard(fields[column]));
    };
    entries.push_back({field(header.track, "track_id"),
                       header.work ? field(*header.work, "work_id") : "", rows.line()});
  }
  return entries;
}

std::string_view unquoted(std::string_view line) {
  line = trimmed(line);
  const bool quoted = line.size() > 1 && line.starts_with('"') && line.ends_with('"');
  return quoted ? trimmed(line.substr(1, line.size() - 2)) : line;
}

/// A track a line, each after the `%` line that opens its work, if the list has those.
Entries parse_lines(const std::vector<std::string_view>& lines) {
  Entries entries;
  std::string work;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::string_view line = unquoted(lines[i]);
    if (line.empty() || line.starts_with('#')) continue;
    if (line.starts_with('%')) {
      work = std::to_string(i + 1);
    } else {
      entries.push_back({std::string(trimmed(line.substr(0, line.find("<SEP>")))), work, i + 1});
    }
  }
  return entries;
}

Entries parse_json(std::string_view text) try {
  Entries entries;
  const auto works = nlohmann::json::parse(text);
  for (const auto& [work, performances] : works.items()) {
    if (!performances.is_object()) fail("work '{}' is not an object of performances", work);
    for (const auto& performance : performances.items()) {
      entries.push_back({performance.key(), work, 0});
    }
  }
  return entries;
} catch (const nlohmann::json::exception& error) {
  fail("is not valid JSON: {}", error.what());
}

/// Empty if there is no header. NumPy writes a header as a comment, so one of those will do, unless
/// a plain one or a SecondHandSongs list follows.
std::optional<Entries> find_table(std::string_view text,
                                  const std::vector<std::string_view>& lines) {
  std::optional<std::pair<CsvReader, Header>> table;
  std::size_t offset = 0;
  for (std::size_t i = 0; i < std::min(lines.size(), header_lines); ++i) {
    offset = std::min(offset + lines[i].size() + 1, text.size());
    const std::string_view line = unquoted(lines[i]);
    const bool commented = line.starts_with('#');
    if (const auto header = parse_header(lines[i])) {
      table.emplace(CsvReader(text.substr(offset), header->delimiter, i + 2), *header);
      if (!commented) break;
    } else if (table && !commented && !line.empty()) {
      if (line.starts_with('%') || line.find("<SEP>") != line.npos) return {};
      break;
    }
  }
  if (!table) return {};
  return parse_table(table->first, table->second);
}

Entries parse_text(std::string_view text) {
  if (trimmed(text).starts_with('{')) return parse_json(text);
  const std::vector<std::string_view> lines = split(text, '\n');
  std::optional<Entries> table = find_table(text, lines);
  return table ? std::move(*table) : parse_lines(lines);
}

/// Throws if one delimiter splits every line, other than within the path of a track file.
void check_one_column(const std::vector<std::string_view>& lines) {
  for (const char delimiter : delimiters) {
    std::size_t split_lines = 0;
    std::size_t whole_lines = 0;
    for (const std::string_view line : lines) {
      CsvReader row(trimmed(line), delimiter);
      if (!row.next()) continue;
      const bool is_path = line.starts_with('/') && file_kind(line) != FileKind::other;
      ++(row.fields().size() > 1 && !is_path ? split_lines : whole_lines);
    }
    if (split_lines == 0 || whole_lines > 0) continue;
    fail(
        "every line has several columns, split by '{}'; add a header that names one of them "
        "track_id, or put quotes around each id",
        delimiter);
  }
}

void require_work(const ListEntry& entry) {
  if (!entry.work.empty()) return;
  fail(
      "line {} ('{}') belongs to no work: a list of covers needs a header with work_id and "
      "track_id, or a line that starts with % before each work",
      entry.line, entry.track.substr(0, 60));
}

}  // namespace

Entries parse_list(std::string_view bytes) {
  Entries entries = parse_text(plain_text(bytes));
  if (entries.empty()) fail("lists no tracks");
  return entries;
}

Names parse_ids(std::string_view bytes) {
  const std::string text = plain_text(bytes);
  if (trimmed(text).find_first_of("{[") == 0 && nlohmann::json::accept(text)) {
    fail("is JSON, but the ids of rows must be a line each, in the order of the rows");
  }
  const std::vector<std::string_view> lines = split(text, '\n');
  std::optional<Entries> entries = find_table(text, lines);
  if (!entries && text.find("<SEP>") != text.npos) entries = parse_lines(lines);
  Names ids;
  if (entries) {
    for (ListEntry& entry : *entries) ids.push_back(std::move(entry.track));
  } else {
    check_one_column(lines);
    for (const std::string_view line : lines) {
      if (!unquoted(line).empty()) ids.emplace_back(unquoted(line));
    }
  }
  return ids;
}

Cliques to_cliques(const Entries& entries) {
  Cliques cliques;
  std::unordered_map<std::string_view, std::size_t> works;
  std::unordered_map<std::string_view, const ListEntry*> tracks;
  for (const ListEntry& entry : entries) {
    require_work(entry);
    const ListEntry& first = *tracks.try_emplace(entry.track, &entry).first->second;
    if (first.work != entry.work) {
      fail("track '{}' is in two works, {}", entry.track,
           entry.line > 0 ? fmt::format("on lines {} and {}", first.line, entry.line)
                          : fmt::format("'{}' and '{}'", first.work, entry.work));
    }
    if (&first != &entry) continue;
    const auto [work, is_new] = works.try_emplace(entry.work, cliques.size());
    if (is_new) cliques.emplace_back();
    cliques[work->second].push_back(entry.track);
  }
  return cliques;
}

std::vector<Triplet> to_triplets(const Entries& entries) {
  std::vector<Triplet> triplets;
  for (std::size_t first = 0, end = 0; first < entries.size(); first = end) {
    while (end < entries.size() && entries[end].work == entries[first].work) ++end;
    if (entries[first].work.empty() || end - first != 3) {
      fail(
          "line {}: a triplet is a line that starts with %, then three tracks: the query, its "
          "cover and another",
          entries[first].line);
    }
    triplets.push_back({entries[first].track, entries[first + 1].track, entries[first + 2].track});
  }
  return triplets;
}

}  // namespace coverseek
