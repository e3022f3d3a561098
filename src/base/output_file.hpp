#pragma once

// The files that a user names for results.

#include <array>

#include "base/file.hpp"
#include "coverseek/files.hpp"

namespace coverseek {

/// `replace_file`, after `check_output`.
void write_output(const std::filesystem::path& path, OutputKind kind,
                  const std::function<void(const Writer&)>& produce);

/// Writes vectors to `path`, and `ids`, which has a line for each row, beside them. An old list is
/// replaced only if it belongs to the old vectors or equals `ids`; otherwise nothing is written.
/// A device or a descriptor, such as /dev/stdout, gets no list.
void write_vectors(const std::filesystem::path& path, std::string_view ids,
                   const std::function<void(const Writer&)>& produce);

/// The lists of the rows and the columns of the distances in X.npy: X.queries.txt and
/// X.references.txt.
std::array<std::filesystem::path, 2> axis_files_of(std::filesystem::path distances);

/// As `write_vectors`, with the lists of the rows and the columns.
void write_distances_npy(const std::filesystem::path& path, const std::array<std::string, 2>& lists,
                         const std::function<void(const Writer&)>& produce);

}  // namespace coverseek
