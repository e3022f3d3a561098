#include "choices.hpp"
#include "jobs.hpp"
#include "results.hpp"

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

void set_verdict(Alignment& alignment, nb::handle name) {
  for (const Verdict verdict : {Verdict::none, Verdict::cover, Verdict::copy, Verdict::possible}) {
    if (to_string(verdict) == nb::cast<std::string_view>(name)) alignment.verdict = verdict;
  }
}

}  // namespace

void bind_comparison(nb::module_& module) {
  ResultClass<Stretch>(module, "Stretch", "The part of a track that matches.")
      .field("start", &Stretch::start, "In seconds; NaN if the track's beats have no times.")
      .field("end", &Stretch::end, "In seconds; NaN if the track's beats have no times.")
      .field("first_beat", &Stretch::first_beat, "From 0.")
      .field("end_beat", &Stretch::end_beat,
             "The beat after the last; the first if nothing matches.")
      .finish({"start", "end", "first_beat", "end_beat"});

  ResultClass<Alignment> alignment(
      module, "Alignment", "The best local alignment of a track A, or a query, with a track B.");
  alignment.field("score", &Alignment::score, "About one unrelated pair in 10**score does as well.")
      .field(
          "verdict", [](const Alignment& self) { return to_string(self.verdict); }, set_verdict,
          R"("cover", "copy" for the same recording, "possible" if short of proof, or "none".)")
      .property("is_cover", &Alignment::is_cover, "Whether B is likely a cover or a copy of A.")
      .field("transpose", &Alignment::transpose, "Semitones from A up to B, 0..11.")
      .field("tempo_ratio", &Alignment::tempo_ratio, "B's tempo over A's.")
      .field("a", &Alignment::a, "The part of A that matches.")
      .field("b", &Alignment::b, "The part of B that matches.")
      .finish(
          {"verdict", "score", "transpose", "tempo_ratio", "a", "b"},
          {"verdict", "is_cover", "score", "transpose", "tempo_ratio", {"a", "a_"}, {"b", "b_"}});

  Columns columns{{"track_a", "a_id", part("id")}, {"track_b", "b_id", part("id")}};
  columns.insert(columns.end(), columns_of<Alignment>.begin(), columns_of<Alignment>.end());
  ResultClass<Compared, Alignment>(module, "Comparison", "An alignment with its path.")
      .inherit(alignment)
      .field("track_a", &Compared::first, "The track A.")
      .field("track_b", &Compared::second, "The track B.")
      .field(
          "path",
          [](const Compared& self) {
            return Output<const std::size_t>(self.path.data(), {self.path.size(), 2});
          },
          [](Compared& self, nb::handle path) {
            self.path = nb::cast<decltype(self.path)>(path.attr("tolist")());
          },
          "Steps × 2: the beats of A and of B that correspond.")
      .method(
          "plot",
          [](const Compared& self, const Path& path) {
            plot(self.first, self.second, {self, self.path}, path);
          },
          "path"_a, nb::call_guard<nb::gil_scoped_release>(),
          "Writes an SVG picture of the two chromagrams, their similarity, and the path.")
      .finish({"verdict", "score", "transpose", "tempo_ratio", "a", "b"}, columns);

  module.def("compare", compare_tracks, "a"_a, "b"_a, nb::kw_only(), "catalog"_a = nb::none(),
             "runtime"_a = nb::none(),
             R"(Tells whether two recordings are the same song.

Each is a track, chroma or a file; or with `catalog`, the name of one of its tracks.)");
}

}  // namespace coverseek::python
