#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "backend/plan.hpp"
#include "base/safetensors.hpp"
#include "coverseek/model.hpp"

namespace coverseek {

/// A recipe, and everything that training fitted for it.
struct Parameters {
  Recipe recipe;
  /// PCA and the atoms, folded into one matrix that takes the distinct coefficients unweighted.
  std::optional<Project> dictionary;
  /// One step for each fitted stage of the chain.
  std::vector<Step> stages;
  /// The fingerprints of the tracks whose labels training saw, ascending.
  std::vector<std::uint64_t> labelled;
  Provenance provenance;
  std::shared_ptr<const Network> network;  ///< if the recipe has one
};

/// Calls `visit(name, field)` for each field of a step. The hash and the model file both go through
/// this, and it stops compiling if a step gains a field or a new kind of step is added.
template <class Kind>
void for_each_field(const Kind& step, const auto& visit) {
  if constexpr (std::is_same_v<Kind, Step>) {
    std::visit([&](const auto& kind) { for_each_field(kind, visit); }, step);
  } else if constexpr (std::is_same_v<Kind, Normalize>) {
    const auto& [weights, gain] = step;
    visit("gain", gain);
    visit("weights", weights);
  } else if constexpr (std::is_same_v<Kind, Layer>) {
    const auto& [taps, matrix, bias] = step;  // the shapes of the matrices tell the taps
    visit("matrix", matrix);
    visit("bias", bias);
  } else if constexpr (std::is_same_v<Kind, Scale>) {
    const auto& [factors] = step;
    visit("factors", factors);
  } else {
    static_assert(std::is_same_v<Kind, Project> || std::is_same_v<Kind, CentroidDistances>);
    const auto& [mean, matrix] = step;
    visit("mean", mean);
    visit("matrix", matrix);
  }
}

/// Throws if the recipe's vectors cannot be compared by its metric.
void check_metric(const Recipe& recipe);

/// During training, the plan stops before the first stage that is not fitted yet.
Plan make_plan(const Parameters& parameters);
/// Identifies a plan's vectors in a catalog: plans with the same hash give the same vectors.
std::string hash_of(const Plan& plan);

/// The default model's parameters, which are linked into the library.
const Parameters& built_in_parameters();

/// Reads a model file, whose format docs/storage.md describes.
Parameters parse_parameters(Safetensors file);
/// The checksum of a file's tensors and metadata, apart from the stored checksum itself.
std::string model_checksum(const Safetensors& file);

}  // namespace coverseek
