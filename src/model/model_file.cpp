#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "backend/spectrum.hpp"
#include "base/fail.hpp"
#include "base/hash.hpp"
#include "base/output_file.hpp"
#include "base/overloaded.hpp"
#include "base/safetensors.hpp"
#include "base/text.hpp"
#include "model/parameters.hpp"

namespace coverseek {
namespace {

constexpr std::uint64_t model_format = 1;
constexpr const char* format_key = "coverseek_format";
constexpr const char* labelled_key = "cliques.fingerprints";

std::string stage_name(std::size_t place_in_chain) {
  return fmt::format("stage{}", place_in_chain);
}

class ModelReader {
 public:
  explicit ModelReader(Safetensors file) : file_(std::move(file)) {
    if (!file_.metadata.contains(format_key) || number(format_key) == 0)
      fail("is not a coverseek model");
    if (number(format_key) > model_format) {
      fail("has format version {}, and this coverseek reads up to {}; use a newer one",
           number(format_key), model_format);
    }
    if (text("checksum") != model_checksum(file_)) fail("is damaged: it fails its checksum");
  }

  [[nodiscard]] Parameters read() const {
    Parameters parameters{.recipe = Recipe::parse(text("recipe"))};
    const Recipe& recipe = parameters.recipe;
    std::size_t size = coefficient_count(recipe.window);
    if (recipe.atoms.value > 0)
      parameters.dictionary = project("dictionary", recipe.atoms.value, size);
    for (std::size_t i = 0; i < recipe.chain.size(); ++i) {
      const Stage& stage = recipe.chain[i];
      if (stage.is_fitted()) parameters.stages.push_back(step(stage, stage_name(i), size));
    }

    const std::size_t labelled = tensor(labelled_key).data.size() / sizeof(std::uint64_t);
    parameters.labelled = values<std::uint64_t>(labelled_key, "U64", {labelled});
    parameters.provenance = {number("tracks"), number("cliques"), number("seed"), {}};
    for (const std::string_view name : split(text("front_ends"), ',')) {
      if (!name.empty()) parameters.provenance.front_ends.emplace_back(name);
    }
    return parameters;
  }

 private:
  [[nodiscard]] const std::string& text(const std::string& key) const {
    const auto found = file_.metadata.find(key);
    if (found == file_.metadata.end()) fail("is damaged: it has no {}", key);
    return found->second;
  }

  [[nodiscard]] std::uint64_t number(const std::string& key) const {
    const auto value = to_number<std::uint64_t>(text(key));
    if (!value) fail("is damaged: its {} is not a number", key);
    return *value;
  }

  [[nodiscard]] const Safetensors::Tensor& tensor(const std::string& name) const {
    const auto found = file_.tensors.find(name);
    if (found == file_.tensors.end()) fail("is damaged: it has no tensor {}", name);
    return found->second;
  }

  template <class T>
  [[nodiscard]] std::vector<T> values(const std::string& name, std::string_view type,
                                      const std::vector<std::size_t>& shape) const {
    const Safetensors::Tensor& found = tensor(name);
    std::size_t count = 1;
    for (const std::size_t axis : shape) count *= axis;
    if (found.type != type || found.shape != shape || found.data.size() != count * sizeof(T)) {
      fail("is damaged: {} is not {} of shape ({})", name, type, fmt::join(shape, ", "));
    }
    std::vector<T> copy(count);
    if (count > 0) std::memcpy(copy.data(), found.data.data(), found.data.size());
    if (!std::ranges::all_of(copy, [](T value) { return std::isfinite(value); })) {
      fail("is damaged: {} is not finite", name);
    }
    return copy;
  }

  /// Reads a projection with `size` inputs, and sets `size` to its number of outputs.
  Project project(const std::string& name, std::size_t outputs, std::size_t& size) const {
    const std::size_t inputs = std::exchange(size, outputs);
    const auto matrix = values<float>(name + ".matrix", "F32", {outputs, inputs});
    return {values<float>(name + ".mean", "F32", {inputs}),
            Matrix<float>({matrix.data(), outputs, inputs})};
  }

  Step step(const Stage& stage, const std::string& name, std::size_t& size) const {
    if (stage.kind == Stage::Kind::hubs)
      return Normalize{values<float>(name + ".weights", "F32", {size})};
    Project tensors = project(name, stage.size.value, size);
    if (stage.kind != Stage::Kind::kmeans) return tensors;
    return CentroidDistances{std::move(tensors.mean), std::move(tensors.matrix)};
  }

  Safetensors file_;
};

}  // namespace

std::string model_checksum(const Safetensors& file) {
  Hash hash;
  for (const auto& [key, value] : file.metadata) {
    if (key != "checksum") hash.add(bytes_of(fmt::format("{}={}\n", key, value)));
  }
  for (const auto& [name, tensor] : file.tensors) hash.add(bytes_of(name)).add(tensor.data);
  return fmt::format("{:016x}", hash.value());
}

void Model::save(const std::filesystem::path& path) const {
  const Parameters& parameters = *parameters_;
  const Provenance& provenance = parameters.provenance;
  Safetensors file;
  file.metadata = {{format_key, fmt::to_string(model_format)},
                   {"recipe", parameters.recipe.full_text()},
                   {"tracks", fmt::to_string(provenance.tracks)},
                   {"cliques", fmt::to_string(provenance.cliques)},
                   {"seed", fmt::to_string(provenance.seed)},
                   {"front_ends", fmt::to_string(fmt::join(provenance.front_ends, ","))}};
  file.tensors[labelled_key] = {"U64", {parameters.labelled.size()}, bytes_of(parameters.labelled)};

  const auto add = [&](const std::string& stage, const auto& step) {
    const auto tensor = [&](const char* name) -> auto& { return file.tensors[stage + '.' + name]; };
    for_each_field(
        step, Overloaded{[&](const char* name, float value) {
                           if (value != 0)
                             fail("a model file has no place for the {} of {}", name, stage);
                         },
                         [&](const char* name, const std::vector<float>& row) {
                           tensor(name) = {"F32", {row.size()}, bytes_of(row)};
                         },
                         [&](const char* name, const Matrix<float>& matrix) {
                           tensor(name) = {
                               "F32", {matrix.rows(), matrix.columns()}, bytes_of(matrix.values())};
                         }});
  };
  if (parameters.dictionary) add("dictionary", *parameters.dictionary);
  auto fitted = parameters.stages.begin();
  for (std::size_t i = 0; i < parameters.recipe.chain.size(); ++i) {
    if (parameters.recipe.chain[i].is_fitted()) add(stage_name(i), *fitted++);
  }
  file.metadata["checksum"] = model_checksum(file);
  write_output(path, OutputKind::model, [&](const Writer& write) { file.write(write); });
}

Parameters parse_parameters(Safetensors file) { return ModelReader(std::move(file)).read(); }

}  // namespace coverseek
