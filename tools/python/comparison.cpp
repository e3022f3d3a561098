#include "choices.hpp"
#include "jobs.hpp"

namespace coverseek::python {
namespace {

/// Python's `Comparison`, which keeps its tracks so that it can be drawn.
struct Compared : Alignment {
  std::vector<std::array<std::size_t, 2>> path;
  Track first;
  Track second;
};

Compared compare_tracks(const TrackChoice& a, const TrackChoice& b,
                        const std::optional<CatalogFolder>& catalog, const MaybeJobs& jobs) {
  return run(jobs, [&](const Runtime& runtime) {
    std::vector<Track> tracks = copies_of({a, b}, runtime, catalog);
    auto [alignment, path] = compare(tracks[0], tracks[1], runtime);
    return Compared{alignment, std::move(path), std::move(tracks[0]), std::move(tracks[1])};
  });
}

}  // namespace

void bind_comparison(nb::module_& module) {
  nb::class_<Stretch>(module, "Stretch", "The part of a track that matches.")
      .def_ro("start", &Stretch::start, "In seconds; NaN if the track's beats have no times.")
      .def_ro("end", &Stretch::end, "In seconds; NaN if the track's beats have no times.")
      .def_ro("first_beat", &Stretch::first_beat, "From 0.")
      .def_ro("end_beat", &Stretch::end_beat,
              "The beat after the last; the first if nothing matches.")
      .def("__repr__", shows({"start", "end", "first_beat", "end_beat"}));

  nb::class_<Alignment>(module, "Alignment",
                        "The best local alignment of a track A, or a query, with a track B.")
      .def_ro("score", &Alignment::score, "About one unrelated pair in 10**score does as well.")
      .def_prop_ro(
          "verdict", [](const Alignment& self) { return to_string(self.verdict); },
          R"("cover", "copy" for the same recording, "possible" if short of proof, or "none".)")
      .def_prop_ro("is_cover", &Alignment::is_cover, "Whether B is likely a cover or a copy of A.")
      .def_ro("transpose", &Alignment::transpose, "Semitones from A up to B, 0..11.")
      .def_ro("tempo_ratio", &Alignment::tempo_ratio, "B's tempo over A's.")
      .def_ro("a", &Alignment::a, "The part of A that matches.")
      .def_ro("b", &Alignment::b, "The part of B that matches.")
      .def("__repr__", shows({"verdict", "score", "transpose", "tempo_ratio", "a", "b"}));

  nb::class_<Compared, Alignment>(module, "Comparison", "An alignment with its path.")
      .def_prop_ro(
          "path",
          [](const Compared& self) {
            return Output<const std::size_t>(self.path.data(), {self.path.size(), 2});
          },
          "Steps × 2: the beats of A and of B that correspond.")
      .def(
          "plot",
          [](const Compared& self, const Path& path) {
            plot(self.first, self.second, {self, self.path}, path);
          },
          "path"_a, nb::call_guard<nb::gil_scoped_release>(),
          "Writes an SVG picture of the two chromagrams, their similarity, and the path.");

  module.def("compare", compare_tracks, "a"_a, "b"_a, nb::kw_only(), "catalog"_a = nb::none(),
             "runtime"_a = nb::none(),
             R"(Tells whether two recordings are the same song.

Each is a track, chroma or a file; or with `catalog`, the name of one of its tracks.)");
}

}  // namespace coverseek::python
