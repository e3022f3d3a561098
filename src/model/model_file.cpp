#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "backend/rows.hpp"
#include "backend/spectrum.hpp"
#include "base/fail.hpp"
#include "base/hash.hpp"
#include "base/npy.hpp"
#include "base/output_file.hpp"
#include "base/overloaded.hpp"
#include "base/safetensors.hpp"
#include "base/text.hpp"
#include "model/parameters.hpp"

namespace coverseek {
namespace {

/// Format 2 added networks. The papers' models are still written in format 1.
constexpr std::uint64_t model_format = 2;
constexpr const char* format_key = "coverseek_format";
constexpr const char* labelled_key = "cliques.fingerprints";

std::string stage_name(std::size_t place_in_chain) {
  return fmt::format("stage{}", place_in_chain);
}

std::string layer_name(std::size_t number) { return fmt::format("layer{}", number); }

class ModelReader {
 public:
  explicit ModelReader(Safetensors file) : file_(std::move(file)) {
    if (is_bare_network()) return;
    if (!file_.metadata.contains(format_key) || number(format_key) == 0)
      fail("is not a coverseek model");
    if (number(format_key) > model_format) {
      fail("has format version {}, and this coverseek reads up to {}; use a newer one",
           number(format_key), model_format);
    }
    if (text("checksum") != model_checksum(file_)) fail("is damaged: it fails its checksum");
  }

  [[nodiscard]] Parameters read() const {
    if (is_bare_network()) return {.recipe = Recipe::parse("seek"), .network = network()};
    Parameters parameters{.recipe = Recipe::parse(text("recipe"))};
    const Recipe& recipe = parameters.recipe;
    if (recipe.network) parameters.network = network();
    std::size_t size = coefficient_count(recipe.window);
    if (recipe.atoms.value > 0)
      parameters.dictionary = project("dictionary", recipe.atoms.value, size);
    for (std::size_t i = 0; i < recipe.chain.size() && !recipe.network; ++i) {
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
  /// As the network's training writes it: the tensors, and nothing of ours.
  [[nodiscard]] bool is_bare_network() const {
    return !file_.metadata.contains(format_key) &&
           file_.tensors.contains(layer_name(0) + ".matrix");
  }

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

  /// A network's weights may be float16 too.
  [[nodiscard]] std::vector<float> weights(const std::string& name,
                                           const std::vector<std::size_t>& shape) const {
    if (tensor(name).type != "F16") return values<float>(name, "F32", shape);
    const auto halves = values<std::uint16_t>(name, "F16", shape);
    std::vector<float> widened(halves.size());
    std::ranges::transform(halves, widened.begin(), from_half);
    if (!is_finite(widened)) fail("is damaged: {} is not finite", name);
    return widened;
  }

  /// `shape` ends with the inputs, after any taps.
  [[nodiscard]] Layer layer(const std::string& name, const std::vector<std::size_t>& shape) const {
    const std::vector<float> matrix = weights(name + ".matrix", shape);
    return {shape.size() == 3 ? shape[1] : 1,
            Matrix<float>({matrix.data(), shape[0], matrix.size() / shape[0]}),
            weights(name + ".bias", {shape[0]})};
  }

  [[nodiscard]] std::shared_ptr<const Network> network() const {
    constexpr std::size_t most_channels = 2048;
    constexpr std::size_t most_step_beats = 64;
    Network found;
    std::size_t inputs = pitch_classes;
    for (std::size_t i = 0; i == 0 || file_.tensors.contains(layer_name(i) + ".matrix"); ++i) {
      const std::vector<std::size_t>& shape = tensor(layer_name(i) + ".matrix").shape;
      if (shape.size() != 3 || shape[0] == 0 || shape[0] > most_channels ||
          shape[0] % channel_group != 0 || (shape[1] != 1 && shape[1] != 3 && shape[1] != 4)) {
        fail(
            "{}.matrix has the shape ({}), but a layer has a multiple of {} outputs up to {}, and "
            "1, 3 or 4 taps",
            layer_name(i), fmt::join(shape, ", "), channel_group, most_channels);
      }
      found.layers.push_back(layer(layer_name(i), {shape[0], shape[1], inputs}));
      inputs = shape[0];
      if (found.step_beats() > most_step_beats)
        fail("its layers make one step of {} beats, and the limit is {}", found.step_beats(),
             most_step_beats);
    }
    found.head = layer("head", {key_dimensions, inputs});
    return std::make_shared<Network>(std::move(found));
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

std::string Model::bytes() const {
  const Parameters& parameters = *parameters_;
  const Provenance& provenance = parameters.provenance;
  Safetensors file;
  file.metadata = {
      {format_key, fmt::to_string(parameters.recipe.method == "seek" ? model_format : 1)},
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
  if (parameters.network) {
    for (std::size_t i = 0; const Layer& layer : parameters.network->layers) {
      add(layer_name(i), layer);
      file.tensors[layer_name(i++) + ".matrix"].shape = {layer.outputs(), layer.taps,
                                                         layer.inputs()};
    }
    add("head", parameters.network->head);
  }
  auto fitted = parameters.stages.begin();
  for (std::size_t i = 0; fitted != parameters.stages.end(); ++i) {
    if (parameters.recipe.chain[i].is_fitted()) add(stage_name(i), *fitted++);
  }
  file.metadata["checksum"] = model_checksum(file);
  std::string content;
  file.write(
      [&](Bytes part) { content.append(reinterpret_cast<const char*>(part.data()), part.size()); });
  return content;
}

void Model::save(const std::filesystem::path& path) const {
  write_output(path, OutputKind::model, [&](const Writer& write) { write(bytes_of(bytes())); });
}

Parameters parse_parameters(Safetensors file) { return ModelReader(std::move(file)).read(); }

}  // namespace coverseek
