#pragma once

// From chroma to a plan's vectors.

#include <span>

#include "backend/context.hpp"
#include "coverseek/model.hpp"

namespace coverseek {

/// In a track of the Million Song Dataset.
inline constexpr double typical_beats = 489;
inline constexpr double typical_windows = 415;

/// About how many multiply-adds `plan` takes for a track of typical length.
double embedding_work(const Plan& plan);

/// Throws unless the vectors are finite, which search relies on.
Matrix<float> checked_for_overflow(Matrix<float> vectors);

class TrackEmbedder {
 public:
  /// It embeds on whichever device has the work, unless `device` is the CPU.
  TrackEmbedder(Plan plan, const Runtime& runtime, Device device = Device::automatic);

  [[nodiscard]] const Runtime& runtime() const { return runtime_; }

  /// Tracks × the plan's dimensions, all finite.
  Matrix<float> operator()(std::span<const Chroma> tracks);

 private:
  std::shared_ptr<const Plan> plan_;
  Runtime runtime_;
  OnDevice<Embedder> embedder_;
  std::unique_ptr<Embedder> on_cpu_;
};

}  // namespace coverseek
