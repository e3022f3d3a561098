#include <nanobind/stl/tuple.h>

#include "jobs.hpp"
#include "results.hpp"
#include "sole.hpp"

namespace coverseek::python {
namespace {

using Answers = std::vector<Answer>;

/// Python's `Searcher`. Its runtime makes threads take turns.
class SharedSearcher {
 public:
  SharedSearcher(CatalogFolder folder, const ModelChoice& model, const MaybeNames& only,
                 const Depth& rerank, const std::optional<std::string>& metric,
                 const MaybeJobs& jobs)
      : folder_(std::move(folder)), jobs_(or_new(jobs)) {
    jobs_->run([&](const Runtime& runtime) {
      system_ = std::make_unique<System>(system_of(model, folder_.open(), {rerank, metric}));
      only_ = list_of(only, runtime);
      searcher(runtime);
    });
  }
  SharedSearcher(const SharedSearcher&) = delete;
  ~SharedSearcher() {
    if (searcher_.is_made()) jobs_->clean_up([&] { searcher_.reset(); });
  }

  [[nodiscard]] const CatalogFolder& folder() const { return folder_; }
  [[nodiscard]] const System& system() const { return *system_; }
  [[nodiscard]] auto arguments() const { return std::tuple(folder_, *system_, only_, jobs_); }

  Answers files(const Several<Path>& inputs, std::size_t k, bool covers_only) {
    return gather(k, [&](const auto& sink, const Runtime& runtime) {
      searcher(runtime).search_files(inputs, {k, covers_only}, sink);
    });
  }
  Answers tracks(const Several<TrackChoice>& tracks, std::size_t k, bool covers_only) {
    return gather(k, [&](const auto& sink, const Runtime& runtime) {
      searcher(runtime).search_tracks(copies_of(tracks, runtime), {k, covers_only}, sink);
    });
  }
  Answers names(const SomeNames& names, std::size_t k, bool covers_only) {
    return gather(k, [&](const auto& sink, const Runtime& runtime) {
      searcher(runtime).search_names(names, {k, covers_only}, sink);
    });
  }
  Answers listed(const ListChoice<Names>& queries, std::size_t k, bool covers_only) {
    return gather(k, [&](const auto& sink, const Runtime& runtime) {
      searcher(runtime).search_listed(queries.read(runtime), {k, covers_only}, sink);
    });
  }
  Answers all(std::size_t k, bool covers_only) {
    return gather(k, [&](const auto& sink, const Runtime& runtime) {
      searcher(runtime).search_all({k, covers_only}, sink);
    });
  }
  Answers vectors(const Vectors& vectors, std::size_t k) {
    if (vectors.ndim() < 2 || vectors.ndim() > 3)
      throw UsageError("vectors are queries × dimensions, or queries × segments × dimensions");
    return gather(k, [&](const auto& sink, const Runtime& runtime) {
      searcher(runtime).search_segments(view_of(vectors), segments_in(vectors), k, sink);
    });
  }

  Answer one(const TrackChoice& query, std::size_t k, bool covers_only) {
    return sole_result(
        query, "search_files", [&](const auto& paths) { return files(paths, k, covers_only); },
        [&](const auto& queries) { return tracks(queries, k, covers_only); });
  }

 private:
  Answers gather(std::size_t k,
                 const std::function<void(const AnswerSink&, const Runtime&)>& search) {
    if (k == 0) throw UsageError("k is a whole number from 1");
    Answers answers;
    jobs_->run([&](const Runtime& runtime) {
      search([&](Answer answer) { answers.push_back(std::move(answer)); }, runtime);
    });
    return answers;
  }

  /// Inside a job, whose turn is the lock.
  Searcher& searcher(const Runtime& runtime) {
    return searcher_.get(
        [&] { return std::make_unique<Searcher>(folder_.open(), *system_, only_, runtime); });
  }

  CatalogFolder folder_;
  std::unique_ptr<const System> system_;
  std::optional<Names> only_;
  std::shared_ptr<Jobs> jobs_;
  PerProcess<Searcher> searcher_;
};

template <class Value>
std::vector<Value> column_of(const Answer& answer, Value Match::* member) {
  std::vector<Value> values;
  for (const Match& match : answer.matches) values.push_back(match.*member);
  return values;
}

void bind_answers(nb::module_& module) {
  ResultClass<Match>(module, "Match", "A track that a search found.")
      .field("id", &Match::id, "Its id in the catalog.")
      .field("title", &Match::title, "Empty if it is not known.")
      .field("artist", &Match::artist, "Empty if it is not known.")
      .field("album", &Match::album, "Empty if it is not known.")
      .field("composer", &Match::composer, "Empty if it is not known.")
      .field("isrc", &Match::isrc, "Empty if it is not known.")
      .field("distance", &Match::distance, "Between its vector and the query's.")
      .field("alignment", &Match::alignment, "If it was reranked. A is the query.")
      .finish({"id", "title", "distance", "alignment"},
              {"id", "title", "artist", "distance", "alignment", "album", "composer", "isrc"});

  ResultClass<Answer>(module, "Answer", "What a search found for one query.")
      .field("query", &Answer::query, "The query's id, or a vector's row.")
      .field("problem", &Answer::problem, "Why the query could not be searched for, or empty.")
      .field("matches", &Answer::matches,
             "The reranked ones, best first, then the others by distance.")
      .property(
          "ids", [](const Answer& self) { return column_of(self, &Match::id); }, "Of the matches.")
      .property(
          "distances",
          [](const Answer& self) {
            return to_numpy(column_of(self, &Match::distance), {self.matches.size()});
          },
          nb::rv_policy::automatic, "Of the matches.")
      .property("has_cover", &Answer::has_cover,
                "Whether a match is likely a cover or a copy. Only reranking can tell.")
      .field("more_covers", &Answer::more_covers, "Whether `k` cut off a likely cover or copy.")
      .field("candidates", &Answer::candidates, "The tracks that the query was ranked against.")
      .field("rerank", &Answer::rerank, "How many of them were aligned with it.")
      .field("device", &Answer::device, R"("cpu" or "cuda".)")
      .finish({"query", "has_cover", "ids", "problem"}, {"query", {"matches", "rank"}, "problem"});
}

}  // namespace

void bind_search(nb::module_& module) {
  bind_answers(module);
  nb::class_<SharedSearcher> type(
      module, "Searcher",
      R"(Ranks a catalog's tracks, exactly, as they are when each search starts.

A query that is one of them is left out of its own answer. `only` narrows the candidates. `rerank`
is how many of the nearest are aligned: a number, or "all". It and `metric` default to the model's.
With `covers_only`, a search gives just the likely covers and copies, which takes reranking.)");
  type.def(nb::init<const CatalogFolder&, const ModelChoice&, const MaybeNames&, const Depth&,
                    const std::optional<std::string>&, const MaybeJobs&>(),
           "catalog"_a, "model"_a = nb::none(), nb::kw_only(), "only"_a = nb::none(),
           "rerank"_a = nb::none(), "metric"_a = nb::none(), "runtime"_a = nb::none())
      .def_prop_ro("catalog", &SharedSearcher::folder, "The catalog that it searches.")
      .def_prop_ro("model", &SharedSearcher::system, "With the settings that it ranks by.")
      .def("__getstate__", &SharedSearcher::arguments)
      .def("__setstate__",
           [](SharedSearcher& self, const nb::tuple& state) {
             const auto only =
                 state[2].is_none() ? MaybeNames() : ListChoice<Names>::gather(state[2]);
             new (&self)
                 SharedSearcher(nb::cast<CatalogFolder>(state[0]), nb::cast<System>(state[1]), only,
                                {}, {}, nb::cast<MaybeJobs>(state[3]));
           })
      .def("search", &SharedSearcher::one, "query"_a, "k"_a = 10, nb::kw_only(),
           "covers_only"_a = false,
           "The best `k` for a track, chroma or a file. Unlike a batch, it raises if the query is "
           "bad.")
      .def("search_files", &SharedSearcher::files, "inputs"_a, "k"_a = 10, nb::kw_only(),
           "covers_only"_a = false, "An answer for each file, and for each under a folder.")
      .def("search_tracks", &SharedSearcher::tracks, "tracks"_a, "k"_a = 10, nb::kw_only(),
           "covers_only"_a = false, "An answer for each track.")
      .def("search_ids", &SharedSearcher::names, "names"_a, "k"_a = 10, nb::kw_only(),
           "covers_only"_a = false, "An answer for each of these tracks of the catalog.")
      .def("search_listed", &SharedSearcher::listed, "queries"_a, "k"_a = 10, nb::kw_only(),
           "covers_only"_a = false,
           "An answer for each track of the catalog or file in a list, or in a list's file.")
      .def("search_all", &SharedSearcher::all, "k"_a = 10, nb::kw_only(), "covers_only"_a = false,
           "An answer for every candidate, in the order of their ids.")
      .def("search_vectors", &SharedSearcher::vectors, "vectors"_a, "k"_a = 10,
           "An answer for each row, or each matrix of segments, by distance alone.");
  show_by(type, {"catalog", "model"});
}

}  // namespace coverseek::python
