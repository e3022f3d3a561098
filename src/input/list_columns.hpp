#pragma once

// Which columns of a table have the tracks and the works.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace coverseek {

using Fields = std::vector<std::string>;

inline constexpr char delimiters[] = {',', ';', '\t', '|'};

/// A table's header is looked for in this many lines: a title and notes may stand above it.
inline constexpr std::size_t header_lines = 50;

/// "Track ID", "track-id" and "trackId" are all "trackid".
std::string column_name(std::string_view field);

/// The column that has the earliest of `names`, other than column `taken`.
std::optional<std::size_t> find_column(const Fields& fields, std::string_view names,
                                       std::optional<std::size_t> taken = {});

struct Header {
  std::size_t line;
  char delimiter;
  Fields fields;
  std::size_t track;
  std::optional<std::size_t> work;

  [[nodiscard]] bool has_track_id() const { return column_name(fields[track]) == "trackid"; }
  /// "Version" alone could be a track's name, but "track_id" or "song,version" could not.
  [[nodiscard]] bool is_certain() const { return work || has_track_id(); }
};

/// Empty unless one of the line's fields names a column of tracks.
std::optional<Header> parse_header(std::string_view line, std::size_t number);

/// Which of two columns with no header has the works, if the data shows it: a work has several
/// tracks, and a track has one work. Files are never works, so a list of pairs of recordings is not
/// mistaken for this. Each row comes with its line.
std::optional<std::size_t> find_work_column(
    const std::vector<std::pair<Fields, std::size_t>>& rows);

}  // namespace coverseek
