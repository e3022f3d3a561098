#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "backend/plan.hpp"
#include "base/safetensors.hpp"
#include "coverseek/model.hpp"

namespace coverseek {

/// A recipe with all that training gave it.
struct Parameters {
  Recipe recipe;
  /// PCA and atoms in one matrix, for the distinct coefficients as they are, without weights.
  std::optional<Project> dictionary;
  /// For each fitted stage of the chain.
  std::vector<Step> stages;
  /// The fingerprints of the tracks whose labels training saw, ascending.
  std::vector<std::uint64_t> labelled;
  Provenance provenance;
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

/// While some stages are not fitted yet, the plan ends with the input of the first of them.
Plan make_plan(const Parameters& parameters);
/// Equal for plans that give the same vectors.
std::string hash_of(const Plan& plan);

/// Those of the default model, which are part of the library.
Parameters built_in_parameters();

/// The model file, which docs/storage.md describes.
void save_parameters(const Parameters& parameters, const std::filesystem::path& path);
Parameters load_parameters(const std::filesystem::path& path);
Parameters parse_parameters(Safetensors file);
/// Of all else in the file.
std::string model_checksum(const Safetensors& file);

}  // namespace coverseek
