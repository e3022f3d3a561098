#pragma once

// From chroma to a model's vectors, on whichever device has the work.

#include <span>

#include "index/derive.hpp"
#include "model/track_embedder.hpp"

namespace coverseek {

inline DataSet vector_set_of(const Model& model) {
  return {model.hash(), model.name(), model.dimensions()};
}

/// Its id is that of the network's vectors, a comma, and more.
DataSet signature_set_of(const Model& network);

/// The vectors of `plan`, as the set `set`.
Derivation embedding(Plan plan, DataSet set, const Runtime& runtime);

/// The vectors of models that differ only in their chains. Each track is pooled once for them all.
/// A network comes alone, and gives its signatures too.
Derivation embedding(std::span<const Model> models, const Runtime& runtime);

}  // namespace coverseek
