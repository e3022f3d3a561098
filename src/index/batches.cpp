#include "index/batches.hpp"

#include <chrono>

#include "backend/context.hpp"
#include "backend/spectrum.hpp"
#include "base/fail.hpp"
#include "chroma/silence.hpp"
#include "chroma/tempo_views.hpp"

namespace coverseek {

namespace {

/// About how many multiply-adds `plan` takes for tracks of typical length.
double embedding_work(const Plan& plan, std::size_t tracks) {
  constexpr double transform_and_pool = 80;  // as costly as this many atoms
  const double atoms = plan.dictionary ? static_cast<double>(plan.pooled_dimensions()) : 0;
  double work = typical_windows / static_cast<double>(plan.hop) *
                static_cast<double>(coefficient_count(plan.window)) * (transform_and_pool + atoms);
  std::size_t inputs = plan.pooled_dimensions();
  for (const Step& step : plan.chain) {
    const std::size_t outputs = output_dimensions(step);
    if (outputs != inputs) work += static_cast<double>(std::exchange(inputs, outputs) * outputs);
  }
  return work * static_cast<double>(tracks);
}

}  // namespace

Matrix<float> checked_for_overflow(Matrix<float> vectors) {
  if (!is_finite(vectors.values()))
    fail("the model's arithmetic overflows: a vector is not finite");
  return vectors;
}

TrackEmbedder::TrackEmbedder(const Plan& plan, std::size_t tracks_in_job, const Runtime& runtime)
    : repeat_to_(plan.repeat ? plan.window : 0),
      embedder_(runtime.context().backend_for(embedding_work(plan, tracks_in_job)).embedder(plan)) {
}

Matrix<float> TrackEmbedder::operator()(std::span<const Chroma> tracks) {
  std::vector<Chroma> ready(tracks.begin(), tracks.end());
  std::vector<std::vector<Beat>> loops;
  for (Chroma& chroma : ready) {
    if (repeat_to_ > 0) chroma = without_silence(chroma);
    if (chroma.size() < repeat_to_) chroma = loops.emplace_back(looped(chroma, repeat_to_));
  }
  return checked_for_overflow(embedder_->embed(ready));
}

void embed_batches(const Store& store, std::span<const Key> keys, const Plan& plan,
                   const Runtime& runtime, const VectorSink& sink) {
  if (keys.empty()) return;
  // Batches grow until they take about a second: long enough to hide a commit, and short enough to
  // show progress and to lose little to a kill.
  constexpr std::chrono::milliseconds short_batch{700};
  const std::size_t widest = std::max(plan.pooled_dimensions(), plan.dimensions());
  const std::size_t most = std::min<std::size_t>((std::size_t{48} << 20) / widest, 1 << 15);
  std::size_t size = std::min(most, 256 * runtime.context().workers().size());

  TrackEmbedder embed(plan, keys.size(), runtime);
  const Progress progress(runtime, "embedding", keys.size());
  for (std::size_t done = 0; done < keys.size(); progress.reach(done)) {
    const auto start = std::chrono::steady_clock::now();
    const auto some = keys.subspan(done, std::min(size, keys.size() - done));
    const Matrix<float> vectors = embed(ChromaBatch(store, some).chroma);
    if (std::chrono::steady_clock::now() - start < short_batch) size = std::min(most, 2 * size);
    sink(some, vectors);
    done += some.size();
  }
}

Matrix<float> embed_all(const Store& store, std::span<const Key> keys, const Plan& plan,
                        const Runtime& runtime) {
  Matrix<float> all(keys.size(), plan.dimensions());
  float* next = all.data();
  embed_batches(store, keys, plan, runtime, [&](auto, MatrixView<const float> vectors) {
    next = std::ranges::copy(vectors.values(), next).out;
  });
  return all;
}

}  // namespace coverseek
