#pragma once

// A catalog's works, and within each the copies of one recording.

#include <optional>
#include <string>
#include <vector>

#include "coverseek/compare.hpp"
#include "coverseek/lists.hpp"
#include "coverseek/system.hpp"

namespace coverseek {

struct Version {
  std::string id;
  std::string title;
  std::string artist;
  std::size_t recording = 0;  ///< equal for copies; counted from 1 through all the works
};

/// Why two of a work's tracks were joined.
struct Link {
  std::size_t a = 0;  ///< places in `Work::tracks`
  std::size_t b = 0;
  Alignment alignment;
};

struct Work {
  std::vector<Version> tracks;  ///< two or more, by recording and then by id
  std::vector<Link> links;      ///< one fewer than the tracks, and enough to connect them all
};

struct Grouping {
  std::vector<Work> works;  ///< the largest first, and then by their first ids
  std::size_t tracks = 0;   ///< that were grouped, including those that are in no work
  std::size_t pairs = 0;    ///< that were aligned
  std::string device;

  /// The works' ids, as `write_cliques`, `evaluate` and `train` take them.
  [[nodiscard]] Cliques cliques() const;
};

struct GroupOptions {
  std::optional<Names> only;
  /// About how many others each track is aligned with, or `all_tracks`. By default, as many as make
  /// ten million pairs, but at least 200.
  std::optional<std::size_t> rerank;
};

/// The model must be a network. The result does not depend on the order of adding the tracks.
Grouping group(const Catalog& catalog, const Model& model = Model(),
               const GroupOptions& options = {}, const Runtime& runtime = Runtime());

}  // namespace coverseek
