#pragma once

// The files that a user names for results.

#include "base/file.hpp"

namespace coverseek {

/// Throws, before work is spent on it, if the file cannot be written; or if it is a recording or a
/// part of a catalog, which only a slip of the hand would name.
void check_output_file(const std::filesystem::path& path);

/// `replace_file`, after that check.
void write_output_file(const std::filesystem::path& path,
                       const std::function<void(const Writer&)>& produce);

}  // namespace coverseek
