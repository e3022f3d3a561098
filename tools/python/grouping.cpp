#include "choices.hpp"
#include "jobs.hpp"

namespace coverseek::python {
namespace {

Grouping group_catalog(const CatalogFolder& folder, const ModelChoice& model,
                       const MaybeNames& only, const Depth& rerank, const MaybeJobs& jobs) {
  return run(jobs, [&](const Runtime& runtime) {
    const Catalog catalog = folder.open();
    const System system = system_of(model, catalog, {rerank});
    GroupOptions options{names_of(only, runtime)};
    if (rerank) options.rerank = system.settings().rerank;
    return group(catalog, system.model(), options, runtime);
  });
}

}  // namespace

void bind_grouping(nb::module_& module) {
  nb::class_<Version>(module, "Version", "A track of a work.")
      .def_ro("id", &Version::id, "Its id in the catalog.")
      .def_ro("title", &Version::title, "Empty if it is not known.")
      .def_ro("artist", &Version::artist, "Empty if it is not known.")
      .def_ro("recording", &Version::recording, "Equal for copies; from 1, through all the works.")
      .def("__repr__", shows({"id", "title", "recording"}));

  nb::class_<Link>(module, "Link", "Why two of a work's tracks were joined.")
      .def_ro("a", &Link::a, "A's place in the work's tracks.")
      .def_ro("b", &Link::b, "B's place in the work's tracks.")
      .def_ro("alignment", &Link::alignment, "Of A with B.")
      .def("__repr__", shows({"a", "b", "alignment"}));

  nb::class_<Work>(module, "Work", "The versions of one song.")
      .def_ro("tracks", &Work::tracks, "Two or more, by recording and then by id.")
      .def_ro("links", &Work::links, "One fewer than the tracks, and enough to connect them all.")
      .def("__repr__", shows({"tracks"}));

  nb::class_<Grouping>(module, "Grouping", "A catalog's works.")
      .def_ro("works", &Grouping::works, "The largest first.")
      .def_ro("tracks", &Grouping::tracks, "How many were grouped, with those in no work.")
      .def_ro("pairs", &Grouping::pairs, "How many were aligned.")
      .def_ro("device", &Grouping::device, R"("cpu" or "cuda".)")
      .def("cliques", &Grouping::cliques,
           "The works' ids, as `write_cliques`, `evaluate` and `train` take them.")
      .def("__repr__",
           [](const Grouping& self) { return fmt::format("<Grouping: {}>", summary_text(self)); });

  module.def("group", group_catalog, "catalog"_a, "model"_a = nb::none(), nb::kw_only(),
             "only"_a = nb::none(), "rerank"_a = nb::none(), "runtime"_a = nb::none(),
             R"(Finds the catalog's works, and within each the copies of one recording.

`rerank` is about how many others each track is aligned with: a number, or "all".)");
  module.def("write_cliques", write_cliques, "cliques"_a, "path"_a,
             nb::call_guard<nb::gil_scoped_release>(), "As CSV, with the works numbered.");
}

}  // namespace coverseek::python
