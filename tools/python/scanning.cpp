#include "jobs.hpp"
#include "sole.hpp"

namespace coverseek::python {
namespace {

using SetLists = std::vector<SetList>;

SetLists scan_these_files(const CatalogFolder& folder, const PathsChoice& inputs,
                          const ModelChoice& model, const MaybeNames& only, const Depth& rerank,
                          const MaybeJobs& jobs) {
  return run(jobs, [&](const Runtime& runtime) {
    const Catalog catalog = folder.open();
    SetLists lists;
    scan_files(
        catalog, system_of(model, catalog, {rerank}), one_or_more(inputs),
        [&](SetList list) { lists.push_back(std::move(list)); }, {names_of(only, runtime)},
        runtime);
    return lists;
  });
}

SetLists scan_these_tracks(const CatalogFolder& folder, const std::vector<TrackChoice>& recordings,
                           const ModelChoice& model, const MaybeNames& only, const Depth& rerank,
                           const MaybeJobs& jobs) {
  return run(jobs, [&](const Runtime& runtime) {
    const Catalog catalog = folder.open();
    return scan_tracks(catalog, system_of(model, catalog, {rerank}), copies_of(recordings, runtime),
                       {names_of(only, runtime)}, runtime);
  });
}

SetList scan_one(const CatalogFolder& folder, const TrackChoice& recording,
                 const ModelChoice& model, const MaybeNames& only, const Depth& rerank,
                 const MaybeJobs& jobs) {
  return sole_result(
      recording, "scan_files",
      [&](const Path& path) { return scan_these_files(folder, path, model, only, rerank, jobs); },
      [&](const auto& tracks) {
        return scan_these_tracks(folder, tracks, model, only, rerank, jobs);
      });
}

}  // namespace

void bind_scanning(nb::module_& module) {
  nb::class_<Segment>(module, "Segment", "One performance, or a stretch that is unidentified.")
      .def_ro("stretch", &Segment::stretch, "When it plays in the recording.")
      .def_ro("match", &Segment::match,
              "The track that plays, or None. In its alignment, A is the recording.")
      .def("__repr__", shows({"stretch", "match"}));

  nb::class_<SetList>(module, "SetList", "What plays when in one recording.")
      .def_ro("query", &SetList::query, "The recording's id.")
      .def_ro("problem", &SetList::problem, "Why the recording could not be scanned, or empty.")
      .def_ro("segments", &SetList::segments, "In order of time. None overlaps another.")
      .def_ro("whole", &SetList::whole, "All of the recording.")
      .def_ro("candidates", &SetList::candidates, "The tracks that were looked for.")
      .def_ro("device", &SetList::device, R"("cpu" or "cuda".)")
      .def("__repr__", shows({"query", "segments", "problem"}));

  const auto define = [&](const char* name, auto function, const auto& input, const char* doc) {
    module.def(name, function, "catalog"_a, input, "model"_a = nb::none(), nb::kw_only(),
               "only"_a = nb::none(), "rerank"_a = nb::none(), "runtime"_a = nb::none(), doc);
  };
  define("scan", scan_one, "recording"_a,
         R"(The set list of a concert, a mix or a broadcast: a track, chroma or a file.

`only` narrows the candidates. Unlike a batch, it raises if the recording cannot be scanned.)");
  define("scan_files", scan_these_files, "inputs"_a,
         "A set list for each file, and for each under a folder.");
  define("scan_tracks", scan_these_tracks, "recordings"_a, "A set list for each track.");
}

}  // namespace coverseek::python
