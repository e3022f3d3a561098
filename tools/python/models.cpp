#include "choices.hpp"
#include "jobs.hpp"

namespace coverseek::python {
namespace {

/// With no catalog, text is a model's file or a recipe.
Model model_alone(const ModelChoice& choice) {
  if (!choice) return {};
  const Path* text = std::get_if<Path>(&*choice);
  if (text == nullptr) return std::get<Model>(*choice);
  return is_regular_file(*text) ? Model::load(*text) : Model(Recipe::parse(text->string()));
}

Output<float> embed_tracks(const std::vector<TrackChoice>& choices, const ModelChoice& choice,
                           const MaybeJobs& jobs) {
  return to_numpy(run(jobs, [&](const Runtime& runtime) {
    const Model model = model_alone(choice);
    const std::vector<SharedTrack> tracks = tracks_of(choices, runtime);
    std::vector<Chroma> chroma;
    for (const SharedTrack& track : tracks) chroma.emplace_back(track->chroma);
    return embed(chroma, model, runtime);
  }));
}

}  // namespace

Model model_of(const ModelChoice& choice, const Catalog& catalog, const Ranking& ranking) {
  const auto given = choice.value_or(Path());
  Model model =
      given.index() == 0 ? std::get<Model>(given) : Model::choose(catalog, std::get<Path>(given));
  if (ranking.metric) model = model.with_metric(parse_metric(*ranking.metric));
  if (!ranking.rerank) return model;
  const auto& depth = *ranking.rerank;
  if (const bool* wanted = std::get_if<bool>(&depth))
    return model.with_rerank(*wanted ? Model().recipe().rerank : 0);
  return model.with_rerank(depth.index() == 1 ? std::get<1>(depth)
                                              : parse_depth(std::get<2>(depth)));
}

void bind_models(nb::module_& module) {
  nb::class_<Model>(module, "Model",
                    R"(Says how a track becomes a vector, and how vectors are compared.

`recipe` is one that needs no training, such as "ftm", or a model's file. Without it, this is the
default model.)")
      .def(
          "__init__",
          [](Model* self, const std::optional<Path>& text) { new (self) Model(model_alone(text)); },
          "recipe"_a = nb::none())
      .def_static("load", &Model::load, "path"_a, nb::call_guard<nb::gil_scoped_release>(),
                  "Reads a model file.")
      .def("save", &Model::save, "path"_a, nb::call_guard<nb::gil_scoped_release>(),
           "Writes a safetensors file.")
      .def_prop_ro("name", &Model::name, "The file that it was loaded from, or else its recipe.")
      .def_prop_ro(
          "recipe", [](const Model& model) { return model.recipe().full_text(); },
          "The method and every setting.")
      .def_prop_ro(
          "metric", [](const Model& model) { return to_string(model.metric()); },
          R"("euclidean", "cosine" or "manhattan".)")
      .def_prop_ro("dimensions", &Model::dimensions, "The length of a vector.")
      .def_prop_ro("hash", &Model::hash, "Equal for models that give the same vectors.")
      .def("__repr__", shows({"name", "dimensions", "metric"}));

  module.def("embed", embed_tracks, "tracks"_a, "model"_a = nb::none(), nb::kw_only(),
             "runtime"_a = nb::none(),
             "The vectors of tracks that need not be in a catalog: tracks × dimensions.");
}

}  // namespace coverseek::python
