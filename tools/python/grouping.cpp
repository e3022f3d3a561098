#include "choices.hpp"
#include "jobs.hpp"
#include "results.hpp"

namespace coverseek::python {
namespace {

Grouping group_catalog(const CatalogFolder& folder, const ModelChoice& model,
                       const MaybeNames& only, const Depth& rerank, const MaybeJobs& jobs) {
  return run(jobs, [&](const Runtime& runtime) {
    const Catalog catalog = folder.open();
    const System system = system_of(model, catalog, {rerank});
    GroupOptions options{list_of(only, runtime)};
    if (rerank) options.rerank = system.settings().rerank;
    return group(catalog, system.model(), options, runtime);
  });
}

}  // namespace

void bind_grouping(nb::module_& module) {
  ResultClass<Version>(module, "Version", "A track of a work.")
      .field("id", &Version::id, "Its id in the catalog.")
      .field("title", &Version::title, "Empty if it is not known.")
      .field("artist", &Version::artist, "Empty if it is not known.")
      .field("recording", &Version::recording, "Equal for copies; from 1, through all the works.")
      .finish({"id", "title", "recording"}, {{"id", "track_id"}, "recording", "title", "artist"});

  ResultClass<Link>(module, "Link", "Why two of a work's tracks were joined.")
      .field("a", &Link::a, "A's place in the work's tracks.")
      .field("b", &Link::b, "B's place in the work's tracks.")
      .field("alignment", &Link::alignment, "Of A with B.")
      .finish({"a", "b", "alignment"});

  ResultClass<Work>(module, "Work", "The versions of one song.")
      .field("tracks", &Work::tracks, "Two or more, by recording and then by id.")
      .field("links", &Work::links, "One fewer than the tracks, and enough to connect them all.")
      .finish({"tracks"}, {"tracks"});

  ResultClass<Grouping>(module, "Grouping", "A catalog's works.")
      .field("works", &Grouping::works, "The largest first.")
      .field("tracks", &Grouping::tracks, "How many were grouped, with those in no work.")
      .field("pairs", &Grouping::pairs, "How many were aligned.")
      .field("device", &Grouping::device, R"("cpu" or "cuda".)")
      .method("cliques", &Grouping::cliques,
              "The works' ids, as `write_cliques`, `evaluate` and `train` take them.")
      .method(
          "__repr__",
          [](const Grouping& self) { return fmt::format("<Grouping: {}>", summary_text(self)); })
      .finish({}, {{"works", "work_id"}});

  module.def("group", group_catalog, "catalog"_a, "model"_a = nb::none(), nb::kw_only(),
             "only"_a = nb::none(), "rerank"_a = nb::none(), "runtime"_a = nb::none(),
             R"(Finds the catalog's works, and within each the copies of one recording.

`rerank` is about how many others each track is aligned with: a number, or "all".)");
}

}  // namespace coverseek::python
