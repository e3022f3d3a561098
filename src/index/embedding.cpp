#include "index/embedding.hpp"

#include "backend/spectrum.hpp"
#include "base/fail.hpp"
#include "chroma/silence.hpp"
#include "chroma/tempo_views.hpp"
#include "model/parameters.hpp"

namespace coverseek {
namespace {

/// About how many multiply-adds `plan` takes for a track of typical length.
double embedding_work(const Plan& plan) {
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

}  // namespace

TrackEmbedder::TrackEmbedder(Plan plan, const Runtime& runtime)
    : plan_(std::make_shared<Plan>(std::move(plan))),
      runtime_(runtime),
      embedder_(runtime, [plan = plan_](Backend& device) { return device.embedder(*plan); }) {}

Matrix<float> TrackEmbedder::operator()(std::span<const Chroma> tracks) {
  if (tracks.empty()) return {0, plan_->dimensions()};
  runtime_.context().expect_work(embedding_work(*plan_) * static_cast<double>(tracks.size()));
  std::vector<Chroma> ready(tracks.begin(), tracks.end());
  std::vector<std::vector<Beat>> loops(plan_->repeat ? ready.size() : 0);
  runtime_.context().workers().for_blocks(
      loops.size(), 256, [&](std::size_t first, std::size_t count) {
        for (std::size_t i = first; i < first + count; ++i) {
          ready[i] = without_silence(ready[i]);
          if (ready[i].size() < plan_->window)
            ready[i] = loops[i] = looped(ready[i], plan_->window);
        }
      });
  return checked_for_overflow(embedder_(&Embedder::embed, ready));
}

Derivation embedding(Plan plan, DataSet set, const Runtime& runtime) {
  Derivation derivation{
      {std::move(set)},
      embedding_work(plan),
      batch_tracks(sizeof(float) * std::max(plan.pooled_dimensions(), plan.dimensions()))};
  derivation.compute = [embed = std::make_shared<TrackEmbedder>(std::move(plan), runtime)](
                           auto keys, auto tracks) {
    return std::vector{TrackRows::of((*embed)(tracks), {keys.begin(), keys.end()})};
  };
  return derivation;
}

Derivation embedding(std::span<const Model> models, const Runtime& runtime) {
  Plan first = make_plan(models[0].parameters());
  if (models.size() == 1) return embedding(std::move(first), vector_set_of(models[0]), runtime);

  std::vector<DataSet> sets;
  std::vector<std::shared_ptr<OnDevice<Chain>>> chains;  // null where a model has none
  std::size_t dimensions = first.pooled_dimensions();
  for (const Model& model : models) {
    dimensions += sets.emplace_back(vector_set_of(model)).columns;
    const std::vector<Step> steps = make_plan(model.parameters()).chain;
    const auto make = [steps](Backend& device) { return device.chain(steps); };
    chains.push_back(steps.empty() ? nullptr : std::make_shared<OnDevice<Chain>>(runtime, make));
  }
  const auto pool = std::make_shared<TrackEmbedder>(first.pooling(), runtime);
  return {sets, embedding_work(first), batch_tracks(sizeof(float) * dimensions),
          [pool, chains](auto keys, auto tracks) {
            const Matrix<float> pooled = (*pool)(tracks);
            std::vector<TrackRows> rows;
            for (const auto& chain : chains) {
              rows.push_back(TrackRows::of(
                  chain ? checked_for_overflow((*chain)(&Chain::apply, pooled)) : pooled,
                  {keys.begin(), keys.end()}));
            }
            return rows;
          }};
}

}  // namespace coverseek
