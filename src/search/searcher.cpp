#include "backend/context.hpp"
#include "base/fail.hpp"
#include "chroma/front_ends.hpp"
#include "coverseek/embed.hpp"
#include "coverseek/search.hpp"
#include "index/front_ends.hpp"
#include "input/discovery.hpp"
#include "input/reader_pool.hpp"
#include "search/answerer.hpp"

namespace coverseek {
namespace {

/// A query from outside the catalog.
struct Visitor {
  Track track;
  std::string problem;
};

}  // namespace

class Searcher::State {
 public:
  State(Catalog catalog, Model model, const std::optional<Names>& only, Runtime runtime)
      : catalog_(std::move(catalog)),
        store_(catalog_.store()),
        model_(std::move(model)),
        runtime_(std::move(runtime)),
        answerer_(store_, model_, tracks_with_vectors(store_, model_, only), runtime_) {
    if (only) find_listed(store_, *only, "tracks of --only", runtime_);
    notice_mixed_front_ends(store_, model_, runtime_);
    without_vector_ = only ? select_tracks(store_, 0, only).size() : catalog_.size();
    without_vector_ -= std::min(without_vector_, answerer_.candidates().size());
    if (!answerer_.candidates().empty()) return;
    runtime_.notice(catalog_.size() == 0 ? "the catalog is empty"
                                         : "no track in the catalog has a vector under this model");
  }

  void search_names(const Names& names, std::size_t k, const AnswerSink& sink) {
    const Keys keys = require_tracks(store_, names);
    Keys others = difference(to_key_set(keys), answerer_.candidates());
    if (!others.empty()) others = intersection(others, tracks_with_vectors(store_, model_, {}));
    std::optional<TrackVectors> extra;
    if (!others.empty()) extra.emplace(store_, model_, others, runtime_);
    search_keys(keys, extra ? &*extra : nullptr, k, sink);
  }

  void search_all(std::size_t k, const AnswerSink& sink) {
    if (without_vector_ > 0) {
      runtime_.notice(fmt::format(
          "{} of the tracks have no vector under this model, and are left out", without_vector_));
    }
    search_keys(ordered_by_id(store_, answerer_.candidates()), nullptr, k, sink);
  }

  void search_files(const Paths& inputs, std::size_t k, const AnswerSink& sink) {
    Feature feature = Feature::hpcp;  // Da-TACOS queries are read as the catalog's tracks were
    for (const auto& [name, tracks] : front_end_counts(store_))
      feature = feature_of(name).value_or(feature);
    const Discovery found = discover(inputs, feature, runtime_);
    if (found.files.empty() && found.skipped.empty())
      fail("there are no track files among the queries");
    const std::size_t size = std::min<std::size_t>(answerer_.begin(found.files.size(), k), 2048);
    std::vector<Visitor> batch;
    for (const auto& [input, reason] : found.skipped) batch.push_back({{.id = input}, reason});

    const Progress progress(runtime_, "searching", found.files.size());
    read_files(found.files, {feature}, runtime_, [&](std::size_t file, Message&& message) {
      const bool last = message.kind == Message::Kind::end;
      if (last) message.track.id = found.files[file];
      if (!last || !message.text.empty()) batch.push_back({std::move(message.track), message.text});
      if (batch.size() >= size) answer_visitors(std::exchange(batch, {}), k, sink);
      if (last) progress.reach(file + 1);
    });
    answer_visitors(batch, k, sink);
  }

  void search_tracks(std::span<const Track> tracks, std::size_t k, const AnswerSink& sink) {
    for_each_batch(tracks, answerer_.begin(tracks.size(), k), runtime_, "searching",
                   [&](auto some) {
                     std::vector<Visitor> visitors;
                     for (const Track& track : some) visitors.push_back({track, ""});
                     answer_visitors(visitors, k, sink);
                   });
  }

  void search_vectors(MatrixView<const float> vectors, std::size_t k, const AnswerSink& sink) {
    if (vectors.columns() != model_.dimensions()) {
      fail("the queries have {} dimensions, and the vectors of '{}' have {}", vectors.columns(),
           model_.name(), model_.dimensions());
    }
    std::size_t row = 0;
    for_each_batch(
        row_pointers(vectors), answerer_.begin(vectors.rows(), k, false), runtime_, "searching",
        [&](auto some) {
          std::vector<Query> queries;
          for (const float* vector : some) {
            const bool finite = is_finite({vector, vectors.columns()});
            queries.push_back(
                {std::to_string(row++), {vector}, finite ? "" : "is not finite in float32"});
          }
          answerer_.answer(queries, k, sink);
        });
  }

 private:
  void search_keys(const Keys& keys, const TrackVectors* extra, std::size_t k,
                   const AnswerSink& sink) {
    for_each_batch(keys, answerer_.begin(keys.size(), k), runtime_, "searching", [&](auto some) {
      const ChromaBatch tracks(store_, some);
      std::vector<Query> queries;
      for (std::size_t i = 0; i < some.size(); ++i) {
        Query& query = queries.emplace_back(
            Query{tracks.entries[i].id, {nullptr, some[i], {tracks.chroma[i], tracks.times[i]}}});
        for (const TrackVectors* vectors : {&answerer_.vectors(), extra}) {
          if (vectors != nullptr && contains(vectors->keys(), some[i]))
            query.probe.vector = vectors->of(some[i]);
        }
        if (query.probe.vector == nullptr)
          query.problem = why_no_vector(model_, tracks.entries[i].beats);
      }
      answerer_.answer(queries, k, sink);
    });
  }

  void answer_visitors(const std::vector<Visitor>& visitors, std::size_t k,
                       const AnswerSink& sink) {
    std::vector<Query> queries;
    std::vector<Chroma> chroma;
    std::set<std::string> new_front_ends;
    for (const auto& [track, problem] : visitors) {
      const Key self = key_of(store_, track.id);
      Query& query = queries.emplace_back(
          Query{track.id, {nullptr, self, {track.chroma, track.times}}, problem});
      if (!problem.empty()) continue;
      if (model_.is_imported() && contains(answerer_.candidates(), self)) {
        query.probe.vector = answerer_.vectors().of(self);
      } else if (!can_embed(model_, track.chroma.size())) {
        query.problem = why_no_vector(model_, track.chroma.size());
      } else {
        chroma.emplace_back(track.chroma);
        if (front_ends_seen_.insert(track.front_end).second) new_front_ends.insert(track.front_end);
      }
    }
    if (!new_front_ends.empty()) notice_mixed_front_ends(store_, model_, runtime_, new_front_ends);
    const Matrix<float> vectors = embed(chroma, model_, runtime_);
    std::size_t row = 0;
    for (Query& query : queries) {
      if (query.problem.empty() && query.probe.vector == nullptr)
        query.probe.vector = vectors[row++].data();
    }
    answerer_.answer(queries, k, sink);
  }

  Catalog catalog_;
  const Store& store_;
  Model model_;
  Runtime runtime_;
  Answerer answerer_;
  std::size_t without_vector_ = 0;
  std::set<std::string> front_ends_seen_;
};

Searcher::Searcher(const Catalog& catalog, const Model& model, const std::optional<Names>& only,
                   const Runtime& runtime)
    : state_(std::make_unique<State>(catalog, model, only, runtime)) {}
Searcher::Searcher(Searcher&&) noexcept = default;
Searcher::~Searcher() = default;

void Searcher::search_names(const Names& names, std::size_t k, const AnswerSink& sink) {
  state_->search_names(names, k, sink);
}

void Searcher::search_all(std::size_t k, const AnswerSink& sink) { state_->search_all(k, sink); }

void Searcher::search_files(const Paths& inputs, std::size_t k, const AnswerSink& sink) {
  state_->search_files(inputs, k, sink);
}

void Searcher::search_tracks(std::span<const Track> tracks, std::size_t k, const AnswerSink& sink) {
  state_->search_tracks(tracks, k, sink);
}

void Searcher::search_vectors(MatrixView<const float> vectors, std::size_t k,
                              const AnswerSink& sink) {
  state_->search_vectors(vectors, k, sink);
}

}  // namespace coverseek
