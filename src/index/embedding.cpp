#include "index/embedding.hpp"

#include <fmt/format.h>

#include "align/signatures.hpp"
#include "model/parameters.hpp"

namespace coverseek {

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

DataSet signature_set_of(const Model& network) {
  constexpr int version = 1;
  return {fmt::format("{},signatures-{}", network.hash(), version),
          network.name(),
          sizeof(Signature),
          false,
          "|i1",
          true};
}

/// A network's vectors and its signatures come from the same pass.
static Derivation network_embedding(const Model& network, const Runtime& runtime) {
  Plan plan = make_plan(network.parameters());
  // A batch's vectors stay under the 32 MiB from which malloc takes fresh pages every time.
  constexpr std::size_t most_tracks = 1 << 14;
  Derivation derivation{
      {vector_set_of(network), signature_set_of(network)}, embedding_work(plan), most_tracks};
  derivation.compute = [embed = std::make_shared<TrackEmbedder>(std::move(plan), runtime)](
                           auto keys, auto tracks) {
    auto [vectors, signatures, sections] = sign_tracks(tracks, *embed);
    return std::vector{TrackRows::of(std::move(vectors), {keys.begin(), keys.end()}),
                       TrackRows::ragged(std::move(signatures), keys, sections)};
  };
  return derivation;
}

Derivation embedding(std::span<const Model> models, const Runtime& runtime) {
  if (models[0].recipe().network) return network_embedding(models[0], runtime);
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
