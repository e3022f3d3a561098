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
  std::vector<std::string> files;  ///< as `input_id`s, each once
  /// Those of `files` that are pipes. Their paths mean nothing once they have been read.
  std::vector<std::string> pipes;
  /// The input folders and the targets of links in them, resolved, if they hold track files.
  std::vector<std::string> folders;
  std::vector<std::string> empty_folders;  ///< the input folders that hold none
  std::vector<Skipped> skipped;            ///< what does not exist or cannot be opened
  /// How many files in the folders are of no kind that is read. Cover art, playlists and the like
  /// count only in an input folder that holds no track files.
  std::size_t passed_over = 0;
};

/// The inputs that are files or pipes, and the track files under those that are folders, sorted
/// within each folder. Files of other kinds are passed over, and a notice counts them. Hidden
/// entries and catalogs are left out in silence. So are a Da-TACOS track's other files, if its file
/// of `feature` is there.
Discovery discover(std::span<const std::filesystem::path> inputs, Feature feature,
                   const Runtime& runtime);

}  // namespace coverseek
