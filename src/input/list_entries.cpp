#include "input/list_entries.hpp"

#include <optional>
#include <set>
#include <span>

#include "base/csv.hpp"
#include "base/fail.hpp"
#include "base/json_groups.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "input/data_set_lists.hpp"
#include "input/list_columns.hpp"

namespace coverseek {
namespace {

using Entries = std::vector<ListEntry>;

constexpr std::string_view shs_separator = "<SEP>";

/// "# covers" and a playlist's "#EXTINF" are comments, but "#9 Dream" is a name.
bool is_remark(std::string_view line) {
  const std::size_t after = line.find_first_not_of('#');
  return line.starts_with('#') && (after == line.npos || line[after] == ' ' ||
                                   line[after] == '\t' || line.starts_with("#EXT"));
}

/// Whether a line opens a work in a SecondHandSongs list.
bool is_heading(std::string_view line) {
  return line.starts_with('%') && line.find(shs_separator) == line.npos;
}

/// For a line that is too long to show in a message.
std::string abridged(std::string_view line) {
  constexpr std::size_t longest = 60;
  if (line.size() <= longest) return std::string(line);
  std::size_t end = longest;
  while (!first_character(line.substr(end)) && end > 0) --end;
  return fmt::format("{}…", line.substr(0, end));
}

/// Tells the format of one list, and reads it.
class ListParser {
 public:
  ListParser(std::string_view bytes, ListUse use, ListNotes& notes,
             const ListReader::CountKnown& count_known)
      : text_(decoded(bytes)),
        lines_(split(text_, '\n')),
        use_(use),
        notes_(notes),
        count_known_(count_known) {}

  Entries parse() {
    if (looks_like_json(text_)) return parse_json();
    if (auto entries = parse_numbered_versions()) return std::move(*entries);
    if (const auto header = find_header()) return parse_table(*header);
    if (text_.find(shs_separator) != text_.npos) return parse_headed_works();
    if (auto entries = parse_bare_columns()) return std::move(*entries);
    if (use_ == ListUse::works && has_work_folders()) return parse_work_folders();
    if (use_ == ListUse::works || (use_ == ListUse::names && has_headed_works())) {
      return parse_headed_works();
    }
    return parse_plain();
  }

 private:
  using LineNumbers = std::vector<std::size_t>;

  /// Lines are numbered from 1.
  [[nodiscard]] std::string line(std::size_t number) const { return unquoted(lines_[number - 1]); }

  /// Spreadsheets save an empty row as its delimiters, and may start with a line such as "sep=;".
  [[nodiscard]] bool is_blank(std::size_t number) const {
    const std::string_view text = trimmed(lines_[number - 1]);
    return text.find_first_not_of(",;\t\"") == text.npos ||
           (number == 1 && text.starts_with("sep="));
  }

  /// Every line of a list of ids is an id, whatever it starts with.
  [[nodiscard]] bool is_comment(std::size_t number) const {
    return use_ != ListUse::ids && is_remark(trimmed(lines_[number - 1]));
  }

  /// Tells the user that these lines gave no entries, and what they were taken for.
  void note_lines(const LineNumbers& numbers, std::string_view what) {
    if (numbers.empty()) return;
    const std::size_t others = numbers.size() - 1;
    notes_.push_back(
        fmt::format("line {} ('{}'){} taken for {}", numbers[0], abridged(line(numbers[0])),
                    others > 0 ? fmt::format(" and {} more are", others) : " is", what));
  }

  Entries parse_json() {
    if (use_ == ListUse::ids) {
      fail("is JSON, but the ids of rows must be a line each, in the order of the rows");
    }
    std::vector<JsonMember> members = parse_json_groups(text_);
    for (JsonMember& member : members) {
      if (column_name(member.group) == "trackid") fail("is a table in JSON; save it as CSV");
      if (trimmed(member.name).empty()) fail("has a track with no name");
      if (member.group.empty() && use_ == ListUse::works)
        fail("track '{}' belongs to no work", member.name);
      member.name = std::string(trimmed(member.name));
      member.group = std::string(trimmed(member.group));
    }
    // The keys of an object have no order, so tools that save the file again may shuffle them.
    if (trimmed(text_).starts_with('{')) {
      const auto key = [](const JsonMember& one) { return std::tie(one.group, one.name); };
      if (!std::ranges::is_sorted(members, {}, key)) std::ranges::sort(members, {}, key);
    }
    if (std::ranges::any_of(members, &JsonMember::is_version))
      return named_entries(discogs_list(std::move(members)), use_, count_known_, notes_);
    Entries entries;
    for (JsonMember& member : members)
      entries.push_back({std::move(member.name), std::move(member.group), 0});
    return entries;
  }

  /// A list of SHS100K. Empty if it is none.
  std::optional<Entries> parse_numbered_versions() {
    auto list = parse_shs100k(
        lines_, [&](std::size_t number) { return is_blank(number) || is_comment(number); });
    if (!list) return {};
    const LineNumbers titles = list->titles;
    Entries entries = named_entries(std::move(*list), use_, count_known_, notes_);
    if (entries.empty()) return {};
    note_lines(titles, "a title");
    note_comments();
    return entries;
  }

  /// Whether each line is a folder and a name, as in covers80's lists, with several folders.
  [[nodiscard]] bool has_work_folders() const {
    std::set<std::string> folders;
    for (std::size_t number = 1; number <= lines_.size(); ++number) {
      if (is_blank(number) || is_comment(number)) continue;
      const std::string text = line(number);
      const std::size_t slash = text.find_first_of("/\\");
      if (is_heading(text) || slash == text.npos || slash != text.find_last_of("/\\")) return false;
      folders.insert(text.substr(0, slash));
    }
    return folders.size() > 1;
  }

  Entries parse_work_folders() {
    Entries entries = parse_plain();
    for (ListEntry& one : entries) one.work = one.track.substr(0, one.track.find_first_of("/\\"));
    notes_.push_back(
        fmt::format("names no works, so each track's folder, such as '{}', is taken for its work",
                    entries[0].work));
    return entries;
  }

  /// Whether the lines around a header that could be a name show that it is one: it has several
  /// columns, which the lines below it have too, and those above it are prose or a single cell.
  [[nodiscard]] bool tops_a_table(const Header& header) const {
    const auto is_row = [&](std::size_t number) {
      const std::string_view text = lines_[number - 1];
      CsvReader row(text, header.delimiter);
      const auto is_filled = [](const std::string& field) { return !field.empty(); };
      return row.next() && std::ranges::count_if(row.fields(), is_filled) > 1 &&
             (header.delimiter == '\t' ||
              text.find(std::string{header.delimiter, ' '}) == text.npos);
    };
    if (!is_row(header.line)) return false;
    // Notes above a table may have cells too, but then an empty line stands between.
    for (std::size_t number = header.line - 1; number > 0 && !is_blank(number); --number) {
      if (is_row(number)) return false;
    }
    return std::ranges::any_of(std::span(lines_).subspan(header.line), [&](std::string_view text) {
      return text.find(header.delimiter) != text.npos;
    });
  }

  /// A header that could be a track's name counts only on the first line or on top of a table,
  /// and if none that is certain follows. NumPy writes a header as a comment, which counts if no
  /// other follows.
  [[nodiscard]] std::optional<Header> find_header() const {
    std::optional<Header> found;
    bool is_first = true;
    for (std::size_t number = 1; number <= std::min(lines_.size(), header_lines); ++number) {
      const std::string text = line(number);
      if (is_blank(number)) continue;
      if (text.find(shs_separator) != text.npos && !text.starts_with('#')) return {};
      auto header = is_heading(text) ? std::nullopt : parse_header(lines_[number - 1], number);
      if (text.starts_with('#') && !text.starts_with("#,")) {
        if (is_first && header && header->is_certain()) found = header;
        continue;
      }
      if (header && header->is_certain()) return header;
      if (is_first && is_heading(text)) return {};
      if (is_first && header && !found) found = header;
      if (header && (!found || found->fields.size() == 1) && tops_a_table(*header)) found = header;
      is_first = false;
    }
    return found;
  }

  /// Throws if the header does not say where the data is, and notes whatever it leaves to choice.
  void check_header(const Header& header) {
    const auto& [number, delimiter, fields, track, work] = header;
    if (use_ == ListUse::works && !work) {
      fail("the header on line {} has no column for the work; name one work_id", number);
    }
    for (const std::size_t column : {track, work.value_or(track)}) {
      const std::string name = column_name(fields[column]);
      if (const auto twin = find_column(fields, name, column)) {
        fail("columns {} and {} are both named {}", column + 1, *twin + 1, fields[column]);
      }
    }
    LineNumbers above;
    for (std::size_t i = 1; i < number; ++i) {
      if (!is_blank(i)) above.push_back(i);
    }
    note_lines(above, "a title above the header");
    if (!header.is_certain()) note_lines({number}, "a header");
    if (!header.has_track_id() && fields.size() > (work ? 2 : 1)) {
      notes_.push_back(fmt::format("the tracks are taken from the column '{}'", fields[track]));
    }
    if (use_ == ListUse::works && work && fields.size() > 2 &&
        column_name(fields[*work]) != "workid") {
      notes_.push_back(fmt::format("the works are taken from the column '{}'", fields[*work]));
    }
  }

  Entries parse_table(const Header& header) {
    check_header(header);
    const std::size_t last = std::max(header.track, header.work.value_or(0));
    const auto is_empty = [](const std::string& field) { return field.empty(); };
    Entries entries;
    LineNumbers comments;
    const std::size_t start = lines_[header.line - 1].data() - text_.data();
    CsvReader rows(std::string_view(text_).substr(start), header.delimiter, header.line);
    for (rows.next(); rows.next();) {
      const std::span<const std::string> fields = rows.fields();
      if (std::ranges::all_of(fields, is_empty)) continue;
      if (rows.fields() == header.fields) continue;  // where two files were joined
      const bool is_short = last > 0 && (last >= fields.size() || fields[last].empty());
      if (fields[0].starts_with('#') &&
          (is_short || trimmed(lines_[rows.line() - 1]).starts_with("# "))) {
        comments.push_back(rows.line());
        continue;
      }
      if (rows.unclosed()) fail("line {} opens a quote that is never closed", rows.line());
      if (!std::ranges::all_of(fields.subspan(std::min(header.fields.size(), fields.size())),
                               is_empty)) {
        fail("line {} has more fields than the header; put quotes around a name with '{}' in it",
             rows.line(), header.delimiter);
      }
      const auto field = [&](std::size_t column) {
        if (column >= fields.size() || fields[column].empty()) {
          fail("line {} has no {}", rows.line(), header.fields[column]);
        }
        return std::string(without_guard(fields[column]));
      };
      entries.push_back({field(header.track),
                         use_ == ListUse::works ? field(header.work.value_or(0)) : "",
                         rows.line()});
    }
    note_lines(comments, "comments");
    const auto broken = std::ranges::find_if(entries, [](const ListEntry& one) {
      return (one.track + one.work).find('\n') != std::string::npos;
    });
    if (broken != entries.end()) note_lines({broken->line}, "the start of a name of several lines");
    return entries;
  }

  /// The fields and the number of each line, if `delimiter` splits them all. Else nothing.
  [[nodiscard]] std::vector<std::pair<Fields, std::size_t>> split_lines(char delimiter) const {
    std::vector<std::pair<Fields, std::size_t>> rows;
    for (std::size_t number = 1; number <= lines_.size(); ++number) {
      if (is_blank(number) || is_comment(number)) continue;
      const std::string_view text = trimmed(lines_[number - 1]);
      CsvReader row(text, delimiter);
      row.next();
      Fields fields = row.fields();
      while (!fields.empty() && fields.back().empty()) fields.pop_back();
      const bool is_path = text.starts_with('/') && file_kind(text) != FileKind::other;
      // In a list of names, ", " is more likely part of one, as in "Beatles, The/Help".
      const bool is_prose = use_ == ListUse::names && delimiter != '\t' &&
                            text.find(std::string{delimiter, ' '}) != text.npos;
      if (fields.size() < 2 || is_path || is_prose) return {};
      rows.emplace_back(std::move(fields), number);
    }
    return rows;
  }

  /// A table with no header. Empty if the lines are to be read whole.
  std::optional<Entries> parse_bare_columns() {
    for (const char delimiter : delimiters) {
      const auto rows = split_lines(delimiter);
      if (rows.empty()) continue;
      if (use_ == ListUse::ids) {
        fail(
            "every line has several columns, split by '{}'; add a header that names one of them "
            "track_id, or put quotes around each id",
            delimiter);
      }
      const auto& [first, first_line] = rows[0];
      if (use_ == ListUse::works && find_column(first, "workid cliqueid clique")) {
        fail("the header on line {} has no column for the track; name one track_id", first_line);
      }
      if (const auto work = find_work_column(rows)) {
        notes_.push_back(
            fmt::format("has no header, so column {} ('{}'), which repeats, is taken "
                        "for the work",
                        *work + 1, abridged(rows.back().first[*work])));
        note_comments();
        Entries entries;
        for (const auto& [fields, number] : rows) {
          entries.push_back({std::string(without_guard(fields[1 - *work])), fields[*work], number});
        }
        return entries;
      }
      if (is_heading(first[0])) return {};
      if (use_ == ListUse::works) {
        fail(
            "needs a header with work_id and track_id: its data does not show which column is "
            "the work");
      }
      notes_.push_back(
          fmt::format("every line has '{}' in it, and is taken for one name; if it is "
                      "a table, add a header with track_id",
                      delimiter));
      return {};
    }
    return {};
  }

  /// Whether lines that start with % open works here, and are not names: the list starts with
  /// one, has several, and each has two tracks or more.
  [[nodiscard]] bool has_headed_works() const {
    std::vector<std::size_t> sizes;
    for (std::size_t number = 1; number <= lines_.size(); ++number) {
      const std::string text = line(number);
      if (is_blank(number) || is_remark(text)) continue;
      if (sizes.empty() && !is_heading(text)) return false;
      if (is_heading(text)) {
        sizes.push_back(0);
      } else {
        ++sizes.back();
      }
    }
    return sizes.size() > 1 && std::ranges::min(sizes) > 1;
  }

  /// A SecondHandSongs list: a track a line, each after the % line that opens its work.
  Entries parse_headed_works() {
    Entries entries;
    LineNumbers headings;
    LineNumbers empty_works;
    LineNumbers comments;
    for (std::size_t number = 1; number <= lines_.size(); ++number) {
      if (is_blank(number)) continue;
      const std::string text = line(number);
      const bool is_numbered = text.find_first_of("0123456789") == 1;  // as "#9 Dream" is
      if (text.starts_with('#') && !is_numbered) {
        // The published lists start with a description.
        if (!headings.empty() || !entries.empty() || !is_remark(text)) comments.push_back(number);
      } else if (is_heading(text)) {
        headings.push_back(number);
        empty_works.push_back(number);
      } else if (headings.empty() && use_ == ListUse::works) {
        fail(
            "line {} ('{}') belongs to no work: a list of covers needs a header with work_id and "
            "track_id, or a line that starts with % before each work",
            number, abridged(text));
      } else {
        const std::string track = unquoted(text.substr(0, text.find(shs_separator)));
        if (track.empty()) fail("line {} has no track before {}", number, shs_separator);
        entries.push_back({track, headings.empty() ? "" : std::to_string(headings.back()), number});
        if (!empty_works.empty() && empty_works.back() == headings.back()) empty_works.pop_back();
      }
    }
    note_lines(comments, "comments");
    note_lines(empty_works, "the heading of a work with no tracks");
    if (use_ != ListUse::works && text_.find(shs_separator) == text_.npos) {
      note_lines(headings, "the headings of works, not for tracks");
    }
    return entries;
  }

  Entries parse_plain() {
    Entries entries;
    for (std::size_t number = 1; number <= lines_.size(); ++number) {
      if (!is_blank(number) && !is_comment(number)) entries.push_back({line(number), "", number});
    }
    note_comments();
    // A spreadsheet ends every line with the delimiters of any column that was once in use.
    for (const char delimiter : {',', ';'}) {
      const auto is_padded = [&](const ListEntry& one) {
        return trimmed(lines_[one.line - 1]).ends_with(delimiter);
      };
      if (entries.empty() || !std::ranges::all_of(entries, is_padded)) continue;
      notes_.push_back(
          fmt::format("every line ends in '{}', which is taken for an empty column", delimiter));
      for (ListEntry& one : entries) {
        const std::string_view text = trimmed(lines_[one.line - 1]);
        one.track = unquoted(text.substr(0, text.find_last_not_of(delimiter) + 1));
      }
    }
    return entries;
  }

  void note_comments() {
    LineNumbers comments;
    for (std::size_t number = 1; number <= lines_.size(); ++number) {
      if (is_comment(number)) comments.push_back(number);
    }
    note_lines(comments, "comments; put quotes around a name that starts so");
  }

  const std::string text_;
  const std::vector<std::string_view> lines_;
  ListUse use_;
  ListNotes& notes_;
  const ListReader::CountKnown& count_known_;
};

}  // namespace

Entries parse_list(std::string_view bytes, ListUse use, ListNotes& notes,
                   const ListReader::CountKnown& count_known) {
  Entries entries = ListParser(bytes, use, notes, count_known).parse();
  if (entries.empty()) fail("lists no tracks");
  return entries;
}

}  // namespace coverseek
