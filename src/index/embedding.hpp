#pragma once

// From chroma to a model's vectors, on whichever device has the work.

#include <span>

#include "backend/context.hpp"
#include "coverseek/model.hpp"
#include "index/derive.hpp"

namespace coverseek {

/// In a track of the Million Song Dataset.
inline constexpr double typical_windows = 415;

class TrackEmbedder {
 public:
  TrackEmbedder(Plan plan, const Runtime& runtime);

  /// Tracks × the plan's dimensions. Throws unless they are finite, which search relies on.
  Matrix<float> operator()(std::span<const Chroma> tracks);

 private:
  std::shared_ptr<const Plan> plan_;
  Runtime runtime_;
  OnDevice<Embedder> embedder_;
};

inline DataSet vector_set_of(const Model& model) {
  return {model.hash(), model.name(), model.dimensions()};
}

/// The vectors of `plan`, as the set `set`.
Derivation embedding(Plan plan, DataSet set, const Runtime& runtime);

/// The vectors of models that differ only in their chains. Each track is pooled once for them all.
Derivation embedding(std::span<const Model> models, const Runtime& runtime);

}  // namespace coverseek
