#include "jobs.hpp"
#include "results.hpp"
#include "sole.hpp"

namespace coverseek::python {
namespace {

using SetLists = std::vector<SetList>;

SetLists scan_these_files(const CatalogFolder& folder, const Several<Path>& inputs,
                          const ModelChoice& model, const MaybeNames& only, const Depth& rerank,
                          const MaybeJobs& jobs) {
  return run(jobs, [&](const Runtime& runtime) {
    const Catalog catalog = folder.open();
    SetLists lists;
    scan_files(
        catalog, system_of(model, catalog, {rerank}), inputs,
        [&](SetList list) { lists.push_back(std::move(list)); }, {list_of(only, runtime)}, runtime);
    return lists;
  });
}

SetLists scan_these_tracks(const CatalogFolder& folder, const Several<TrackChoice>& recordings,
                           const ModelChoice& model, const MaybeNames& only, const Depth& rerank,
                           const MaybeJobs& jobs) {
  return run(jobs, [&](const Runtime& runtime) {
    const Catalog catalog = folder.open();
    return scan_tracks(catalog, system_of(model, catalog, {rerank}), copies_of(recordings, runtime),
                       {list_of(only, runtime)}, runtime);
  });
}

SetList scan_one(const CatalogFolder& folder, const TrackChoice& recording,
                 const ModelChoice& model, const MaybeNames& only, const Depth& rerank,
                 const MaybeJobs& jobs) {
  return sole_result(
      recording, "scan_files",
      [&](const auto& paths) { return scan_these_files(folder, paths, model, only, rerank, jobs); },
      [&](const auto& tracks) {
        return scan_these_tracks(folder, tracks, model, only, rerank, jobs);
      });
}

}  // namespace

void bind_scanning(nb::module_& module) {
  ResultClass<Segment>(module, "Segment", "One performance, or a stretch that is unidentified.")
      .field("stretch", &Segment::stretch, "When it plays in the recording.")
      .field("match", &Segment::match,
             "The track that plays, or None. In its alignment, A is the recording.")
      .finish({"stretch", "match"});

  ResultClass<SetList>(module, "SetList", "What plays when in one recording.")
      .field("query", &SetList::query, "The recording's id.")
      .field("problem", &SetList::problem, "Why the recording could not be scanned, or empty.")
      .field("segments", &SetList::segments, "In order of time. None overlaps another.")
      .field("whole", &SetList::whole, "All of the recording.")
      .field("candidates", &SetList::candidates, "The tracks that were looked for.")
      .field("device", &SetList::device, R"("cpu" or "cuda".)")
      .finish({"query", "segments", "problem"}, {"query", "segments", "problem"});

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
