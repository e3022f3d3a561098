#pragma once

// Names that may each mean a track of the catalog, or a file.

#include <cstdint>
#include <string>
#include <vector>

#include "catalog/store.hpp"
#include "coverseek/lists.hpp"
#include "coverseek/track.hpp"

namespace coverseek {

struct Named {
  enum class Kind : std::uint8_t { track, file, nothing };

  Kind kind;
  std::string name;  ///< a track's id, a file's path, or else the name as it was given
};

inline constexpr const char* names_nothing = "is neither a track of the catalog nor a file";

/// Throws if a name fits several tracks. A pipe or a folder counts as a file.
std::vector<Named> tracks_or_files(const Store& store, const Names& names);

/// Da-TACOS files are read with the feature that the catalog's tracks have.
Feature feature_of_catalog(const Store& store);

}  // namespace coverseek
