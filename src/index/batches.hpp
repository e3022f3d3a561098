#pragma once

#include <functional>
#include <span>

#include "backend/backend.hpp"
#include "catalog/tracks.hpp"
#include "coverseek/runtime.hpp"

namespace coverseek {

/// In a track of the Million Song Dataset.
inline constexpr double typical_windows = 415;

/// Throws unless they are finite, which search relies on.
Matrix<float> checked_for_overflow(Matrix<float> vectors);

/// A plan on the device that suits the job.
class TrackEmbedder {
 public:
  TrackEmbedder(const Plan& plan, std::size_t tracks_in_job, const Runtime& runtime);

  Matrix<float> operator()(std::span<const Chroma> tracks);

 private:
  std::size_t repeat_to_;  // 0 if the plan does not repeat
  std::unique_ptr<Embedder> embedder_;
};

using VectorSink = std::function<void(std::span<const Key>, MatrixView<const float>)>;

/// Embeds a catalog's tracks in the order given, batch by batch and in bounded memory.
void embed_batches(const Store& store, std::span<const Key> keys, const Plan& plan,
                   const Runtime& runtime, const VectorSink& sink);

/// The same, as one matrix.
Matrix<float> embed_all(const Store& store, std::span<const Key> keys, const Plan& plan,
                        const Runtime& runtime);

}  // namespace coverseek
