#pragma once

// What the names of the data sets' files tell.
//
// Da-TACOS has either a file for each track, W_14/P_15.h5, or a tree for each feature, with
// …_hpcp/W_14_hpcp/P_15_hpcp.h5 beside …_madmom/W_14_madmom/P_15_madmom.h5.

#include <optional>
#include <string>
#include <string_view>

#include "base/paths.hpp"
#include "base/text.hpp"

namespace coverseek {

struct DaTacosName {
  std::string_view id;       ///< "P_15"
  std::string_view feature;  ///< empty in a file that has them all

  /// Empty for a stem of another form.
  static std::optional<DaTacosName> parse(std::string_view stem) {
    const auto parts = split(stem, '_');
    if (parts.size() < 2 || parts.size() > 3 || parts[0] != "P" ||
        !to_number<std::size_t>(parts[1]))
      return {};
    return DaTacosName{stem.substr(0, 2 + parts[1].size()), parts.size() == 3 ? parts[2] : ""};
  }
};

/// The id of the one track in a file that is named as the MSD or Da-TACOS names them; else empty.
inline std::string_view id_in_file_name(std::string_view path) {
  if (file_kind(path) != FileKind::hdf5) return {};
  const std::string_view stem = without_extension(file_name(path));
  if (const auto name = DaTacosName::parse(stem)) return name->id;
  return stem.size() == 18 && stem.starts_with("TR") ? stem : "";
}

/// The id that a file's track will have, or empty if only its content can tell.
inline std::string_view expected_id(std::string_view path) {
  return file_kind(path) == FileKind::hdf5 ? id_in_file_name(path) : path;
}

}  // namespace coverseek
