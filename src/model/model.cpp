#include "coverseek/model.hpp"

#include "base/fail.hpp"
#include "base/file.hpp"
#include "model/parameters.hpp"

namespace coverseek {
namespace {

constexpr const char* default_recipe = "seek";

Parameters untrained(const Recipe& recipe) {
  Recipe built_in = Recipe::parse(default_recipe);
  built_in.metric = recipe.metric;
  built_in.rerank = recipe.rerank;
  if (recipe.full_text() == built_in.full_text()) {
    Parameters parameters = built_in_parameters();
    parameters.recipe.metric = recipe.metric;
    parameters.recipe.rerank = recipe.rerank;
    return parameters;
  }
  if (recipe.needs_training()) {
    fail<UsageError>(
        "'{0}' has to be trained: run `coverseek train CATALOG --method {0} -o FILE`, "
        "then use FILE as the model",
        recipe.name());
  }
  return {.recipe = Recipe::parse(recipe.full_text())};  // which checks every setting
}

}  // namespace

Model::Model(Parameters parameters, std::string name)
    : parameters_(std::make_shared<Parameters>(std::move(parameters))), name_(std::move(name)) {
  const Plan plan = make_plan(*parameters_);
  hash_ = hash_of(plan);
  dimensions_ = plan.dimensions();
}

Model::Model() : Model(Recipe::parse(default_recipe)) {}

Model::Model(const Recipe& recipe) : Model(untrained(recipe), recipe.name()) {}

Model Model::load(const std::filesystem::path& path) {
  const auto read = [&] { return parse_parameters(Safetensors::parse(MappedFile(path).bytes())); };
  return {about(path, read), path};
}

Model Model::from_bytes(std::string_view bytes, std::string name) {
  return {parse_parameters(Safetensors::parse(bytes_of(bytes))), std::move(name)};
}

const Recipe& Model::recipe() const { return parameters_->recipe; }
const Provenance& Model::provenance() const { return parameters_->provenance; }

}  // namespace coverseek
