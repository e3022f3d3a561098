#include "model/track_embedder.hpp"

#include "backend/spectrum.hpp"
#include "base/fail.hpp"
#include "chroma/silence.hpp"
#include "chroma/tempo_views.hpp"

namespace coverseek {

double embedding_work(const Plan& plan) {
  if (plan.network) {
    double steps = pitch_classes * typical_beats, work = 0;
    for (const Layer& layer : plan.network->layers) {
      steps /= static_cast<double>(layer.stride());
      work += steps * static_cast<double>(layer.matrix.values().size());
    }
    return work;
  }
  constexpr double transform_and_pool = 80;  // as costly as this many atoms
  const double atoms = plan.dictionary ? static_cast<double>(plan.pooled_dimensions()) : 0;
  double work = typical_windows / static_cast<double>(plan.hop) *
                static_cast<double>(coefficient_count(plan.window)) * (transform_and_pool + atoms);
  std::size_t inputs = plan.pooled_dimensions();
  for (const Step& step : plan.chain) {
    const std::size_t outputs = output_dimensions(step);
    if (outputs != inputs) work += static_cast<double>(std::exchange(inputs, outputs) * outputs);
  }
  return work;
}

Matrix<float> checked_for_overflow(Matrix<float> vectors) {
  if (!is_finite(vectors.values()))
    fail("the model's arithmetic overflows: a vector is not finite");
  return vectors;
}

TrackEmbedder::TrackEmbedder(Plan plan, const Runtime& runtime, Device device)
    : plan_(std::make_shared<Plan>(std::move(plan))),
      runtime_(runtime),
      embedder_(runtime, [plan = plan_](Backend& on) { return on.embedder(*plan); }),
      on_cpu_(device == Device::cpu ? runtime.context().cpu().embedder(*plan_) : nullptr) {}

Matrix<float> TrackEmbedder::operator()(std::span<const Chroma> tracks) {
  if (tracks.empty()) return {0, plan_->dimensions()};
  std::vector<Chroma> ready(tracks.begin(), tracks.end());
  std::vector<std::vector<Beat>> loops(plan_->repeat || plan_->network ? ready.size() : 0);
  runtime_.context().workers().for_blocks(
      loops.size(), 256, [&](std::size_t first, std::size_t count) {
        for (std::size_t i = first; i < first + count; ++i) {
          if (plan_->repeat) ready[i] = without_silence(ready[i]);
          if (ready[i].size() < plan_->window)
            ready[i] = loops[i] = looped(ready[i], plan_->window);
        }
      });
  if (on_cpu_) return checked_for_overflow(on_cpu_->embed(ready));
  runtime_.context().expect_work(embedding_work(*plan_) * static_cast<double>(tracks.size()));
  return checked_for_overflow(embedder_(&Embedder::embed, ready));
}

}  // namespace coverseek
