#pragma once

// Arguments that can be given in several ways. Each is resolved inside its job, without the GIL.

#include "arrays.hpp"
#include "lists.hpp"

namespace coverseek::python {

/// Python's `Catalog`. Each job opens it anew, so threads and forked processes can share one.
struct CatalogFolder {
  Path path;

  [[nodiscard]] Catalog open() const { return Catalog::open(path); }
};

/// Beats × 12 or 12 × beats, with any strides.
using ChromaArray = Input<double, nb::ndim<2>>;
using SharedTrack = std::shared_ptr<Track>;
using TrackChoice = std::variant<SharedTrack, ChromaArray, Path>;

/// The files among them are read on all cores. With a catalog, a path may name one of its tracks.
std::vector<SharedTrack> tracks_of(const std::vector<TrackChoice>& choices, const Runtime& runtime,
                                   const std::optional<CatalogFolder>& catalog = {});
std::vector<Track> copies_of(const std::vector<TrackChoice>& choices, const Runtime& runtime,
                             const std::optional<CatalogFolder>& catalog = {});

/// Python's `Model` is a `System`. The text is what `--model` takes.
using ModelChoice = std::optional<std::variant<System, Path>>;

/// A number, or "all". True is the default model's depth.
using Depth = std::optional<std::variant<bool, std::size_t, std::string>>;

struct Ranking {
  Depth rerank;
  std::optional<std::string> metric;
};

System system_of(const ModelChoice& choice, const Catalog& catalog, const Ranking& ranking = {});

/// Imported vectors go by their name.
inline std::string hash_of(const System& system) {
  return system.is_imported() ? system.imported_name() : system.model().hash();
}

}  // namespace coverseek::python
