#pragma once

// The files that a user names for results.

#include "base/file.hpp"
#include "coverseek/files.hpp"

namespace coverseek {

/// `replace_file`, after `check_output`.
void write_output(const std::filesystem::path& path, OutputKind kind,
                  const std::function<void(const Writer&)>& produce);

}  // namespace coverseek
