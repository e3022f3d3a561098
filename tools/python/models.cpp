#include "choices.hpp"
#include "jobs.hpp"
#include "values.hpp"

namespace coverseek::python {
namespace {

/// With no catalog, text is a model's file or a recipe.
Model model_alone(const ModelChoice& choice) {
  if (!choice) return {};
  const Path* text = std::get_if<Path>(&*choice);
  if (text == nullptr) return std::get<System>(*choice).model();
  return is_regular_file(*text) ? Model::load(*text) : Model(Recipe::parse(text->string()));
}

Output<float> embed_tracks(const Several<TrackChoice>& choices, const ModelChoice& choice,
                           const MaybeJobs& jobs) {
  return to_numpy(run(jobs, [&](const Runtime& runtime) {
    const Model model = model_alone(choice);
    const std::vector<SharedTrack> tracks = tracks_of(choices, runtime);
    std::vector<Chroma> chroma;
    for (const SharedTrack& track : tracks) chroma.emplace_back(track->chroma);
    return embed(chroma, model, runtime);
  }));
}

/// A model travels whole, so the other process needs no file. Imported vectors go by their name.
nb::object state_of(const System& system) {
  const std::string bytes = system.is_imported() ? "" : system.model().bytes();
  const SearchSettings& settings = system.settings();
  return nb::make_tuple(system.name(), nb::bytes(bytes.data(), bytes.size()), system.dimensions(),
                        to_string(settings.metric), settings.rerank);
}

void restore(System& self, const nb::tuple& state) {
  const auto name = nb::cast<std::string>(state[0]);
  const auto bytes = nb::cast<nb::bytes>(state[1]);
  const System plain = bytes.size() == 0 ? System(name, nb::cast<std::size_t>(state[2]))
                                         : Model::from_bytes({bytes.c_str(), bytes.size()}, name);
  new (&self) System(plain.with({.metric = parse_metric(nb::cast<std::string>(state[3])),
                                 .rerank = nb::cast<std::size_t>(state[4])}));
}

}  // namespace

System system_of(const ModelChoice& choice, const Catalog& catalog, const Ranking& ranking) {
  const auto text_of = [](const auto& depth) {
    if (const bool* wanted = std::get_if<bool>(&depth))
      return std::to_string(*wanted ? System().settings().rerank : 0);
    return depth.index() == 1 ? std::to_string(std::get<1>(depth)) : std::get<2>(depth);
  };
  const auto given = choice.value_or(Path());
  return (given.index() == 0 ? std::get<System>(given)
                             : System::choose(catalog, std::get<Path>(given)))
      .with(Overrides::parse(
          ranking.metric, ranking.rerank ? std::optional(text_of(*ranking.rerank)) : std::nullopt));
}

void bind_models(nb::module_& module) {
  nb::class_<System> type(module, "Model",
                          R"(Says how a track becomes a vector, and how vectors are compared.

`recipe` is one that needs no training, such as "ftm", or a model's file. Without it, this is the
default model.)");
  type.def(
          "__init__",
          [](System* self, const std::optional<Path>& text) {
            new (self) System(model_alone(text));
          },
          "recipe"_a = nb::none())
      .def_static(
          "load", [](const Path& path) { return System(Model::load(path)); }, "path"_a,
          nb::call_guard<nb::gil_scoped_release>(), "Reads a model file.")
      .def(
          "save", [](const System& self, const Path& path) { self.model().save(path); }, "path"_a,
          nb::call_guard<nb::gil_scoped_release>(), "Writes a safetensors file.")
      .def_prop_ro("name", &System::name, "The file that it was loaded from, or else its recipe.")
      .def_prop_ro(
          "recipe",
          [](const System& self) -> std::string {
            if (self.is_imported()) return "";
            Recipe recipe = self.model().recipe();
            recipe.rerank = self.settings().rerank;
            return recipe.full_text();
          },
          "The method and every setting.")
      .def_prop_ro(
          "metric", [](const System& self) { return to_string(self.settings().metric); },
          R"("euclidean", "cosine" or "manhattan".)")
      .def_prop_ro("dimensions", &System::dimensions, "The length of a vector.")
      .def_prop_ro("hash", hash_of, "Equal for models that give the same vectors.")
      .def("__getstate__", state_of)
      .def("__setstate__", restore);
  compare_by(type, {"name", "hash", "recipe", "metric"});
  show_by(type, {"name", "dimensions", "metric"});

  module.def("embed", embed_tracks, "tracks"_a, "model"_a = nb::none(), nb::kw_only(),
             "runtime"_a = nb::none(),
             "The vectors of tracks that need not be in a catalog: tracks × dimensions.");
}

}  // namespace coverseek::python
