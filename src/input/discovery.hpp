#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "coverseek/runtime.hpp"
#include "coverseek/skipped.hpp"
#include "coverseek/track.hpp"

namespace coverseek {

struct Discovery {
  std::vector<std::string> files;  ///< as `path_id`s, each once
  /// The input folders and the targets of links in them, resolved, if they hold track files.
  std::vector<std::string> folders;
  std::vector<std::string> empty_folders;  ///< the input folders that hold none
  std::vector<Skipped> skipped;            ///< what does not exist or cannot be listed
};

/// The inputs that are files, and the track files under those that are folders, sorted within each
/// folder. Hidden entries, catalogs, and files of other kinds are passed over.
/// So are a Da-TACOS track's other files, if its file of `feature` is there.
Discovery discover(std::span<const std::filesystem::path> inputs, Feature feature,
                   const Runtime& runtime);

}  // namespace coverseek
