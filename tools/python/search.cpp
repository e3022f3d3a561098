#include "jobs.hpp"
#include "sole.hpp"

namespace coverseek::python {
namespace {

using Answers = std::vector<Answer>;

/// Python's `Searcher`. Its runtime makes threads take turns.
class SharedSearcher {
 public:
  SharedSearcher(const CatalogFolder& folder, const ModelChoice& model, const MaybeNames& only,
                 const Depth& rerank, const std::optional<std::string>& metric,
                 const MaybeJobs& jobs)
      : jobs_(or_new(jobs)) {
    jobs_->run([&](const Runtime& runtime) {
      const Catalog catalog = folder.open();
      searcher_.emplace(catalog, system_of(model, catalog, {rerank, metric}),
                        names_of(only, runtime), runtime);
    });
  }
  SharedSearcher(const SharedSearcher&) = delete;
  ~SharedSearcher() {
    jobs_->clean_up([&] { searcher_.reset(); });
  }

  Answers files(const PathsChoice& inputs, std::size_t k, bool covers_only) {
    return gather(k, [&](const auto& sink, const Runtime&) {
      searcher_->search_files(one_or_more(inputs), {k, covers_only}, sink);
    });
  }
  Answers tracks(const std::vector<TrackChoice>& tracks, std::size_t k, bool covers_only) {
    return gather(k, [&](const auto& sink, const Runtime& runtime) {
      searcher_->search_tracks(copies_of(tracks, runtime), {k, covers_only}, sink);
    });
  }
  Answers names(const NamesChoice& names, std::size_t k, bool covers_only) {
    return gather(k, [&](const auto& sink, const Runtime&) {
      searcher_->search_names(one_or_more(names), {k, covers_only}, sink);
    });
  }
  Answers listed(const ListChoice<Names>& queries, std::size_t k, bool covers_only) {
    return gather(k, [&](const auto& sink, const Runtime& runtime) {
      searcher_->search_listed(list_of(queries, read_names, runtime), {k, covers_only}, sink);
    });
  }
  Answers all(std::size_t k, bool covers_only) {
    return gather(k, [&](const auto& sink, const Runtime&) {
      searcher_->search_all({k, covers_only}, sink);
    });
  }
  Answers vectors(const Vectors& vectors, std::size_t k) {
    return gather(k, [&](const auto& sink, const Runtime&) {
      searcher_->search_vectors(view_of(vectors), k, sink);
    });
  }

  Answer one(const TrackChoice& query, std::size_t k, bool covers_only) {
    return sole_result(
        query, "search_files", [&](const Path& path) { return files(path, k, covers_only); },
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

  std::shared_ptr<Jobs> jobs_;
  std::optional<Searcher> searcher_;
};

template <class Value>
std::vector<Value> column_of(const Answer& answer, Value Match::* member) {
  std::vector<Value> values;
  for (const Match& match : answer.matches) values.push_back(match.*member);
  return values;
}

void bind_answers(nb::module_& module) {
  nb::class_<Match>(module, "Match", "A track that a search found.")
      .def_ro("id", &Match::id, "Its id in the catalog.")
      .def_ro("title", &Match::title, "Empty if it is not known.")
      .def_ro("artist", &Match::artist, "Empty if it is not known.")
      .def_ro("album", &Match::album, "Empty if it is not known.")
      .def_ro("composer", &Match::composer, "Empty if it is not known.")
      .def_ro("isrc", &Match::isrc, "Empty if it is not known.")
      .def_ro("distance", &Match::distance, "Between its vector and the query's.")
      .def_ro("alignment", &Match::alignment, "If it was reranked. A is the query.")
      .def("__repr__", shows({"id", "title", "distance", "alignment"}));

  nb::class_<Answer>(module, "Answer", "What a search found for one query.")
      .def_ro("query", &Answer::query, "The query's id, or a vector's row.")
      .def_ro("problem", &Answer::problem, "Why the query could not be searched for, or empty.")
      .def_ro("matches", &Answer::matches,
              "The reranked ones, best first, then the others by distance.")
      .def_prop_ro(
          "ids", [](const Answer& self) { return column_of(self, &Match::id); }, "Of the matches.")
      .def_prop_ro(
          "distances",
          [](const Answer& self) {
            return to_numpy(column_of(self, &Match::distance), {self.matches.size()});
          },
          nb::rv_policy::automatic, "Of the matches.")
      .def_prop_ro("has_cover", &Answer::has_cover,
                   "Whether a match is likely a cover or a copy. Only reranking can tell.")
      .def_ro("more_covers", &Answer::more_covers, "Whether `k` cut off a likely cover or copy.")
      .def_ro("candidates", &Answer::candidates, "The tracks that the query was ranked against.")
      .def_ro("rerank", &Answer::rerank, "How many of them were aligned with it.")
      .def_ro("device", &Answer::device, R"("cpu" or "cuda".)")
      .def("__repr__", shows({"query", "has_cover", "ids", "problem"}));
}

}  // namespace

void bind_search(nb::module_& module) {
  bind_answers(module);
  nb::class_<SharedSearcher>(
      module, "Searcher",
      R"(Ranks a catalog's tracks, exactly, as they are when each search starts.

A query that is one of them is left out of its own answer. `only` narrows the candidates. `rerank`
is how many of the nearest are aligned: a number, or "all". It and `metric` default to the model's.
With `covers_only`, a search gives just the likely covers and copies, which takes reranking.)")
      .def(nb::init<const CatalogFolder&, const ModelChoice&, const MaybeNames&, const Depth&,
                    const std::optional<std::string>&, const MaybeJobs&>(),
           "catalog"_a, "model"_a = nb::none(), nb::kw_only(), "only"_a = nb::none(),
           "rerank"_a = nb::none(), "metric"_a = nb::none(), "runtime"_a = nb::none())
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
           "An answer for each row, by distance alone.");
}

}  // namespace coverseek::python
