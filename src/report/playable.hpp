#pragma once

#include <optional>
#include <string>

#include "catalog/store.hpp"
#include "coverseek/compare.hpp"

namespace coverseek {

/// What a page needs to name, draw and play a track.
struct Playable {
  std::string name;
  std::string source;   ///< what the name leaves out of its id
  std::string url;      ///< of its audio file, or empty
  std::string silence;  ///< why there is no URL
  Track track;          ///< with no beats if it is neither in the catalog nor in an audio file

  /// Empty if its length is not known.
  [[nodiscard]] std::optional<Stretch> whole() const;
};

/// "Artist – Title", or else the file's name or the id.
std::string track_name(std::string_view id, std::string_view title, std::string_view artist);

/// `id` is that of a track of the catalog, or else the path or the name of a query. A query's
/// audio file is read again.
Playable playable(const Store& store, const std::string& id, const Runtime& runtime);

}  // namespace coverseek
