#include <numeric>

#include "base/fail.hpp"
#include "catalog/sources.hpp"
#include "coverseek/limits.hpp"
#include "coverseek/search.hpp"
#include "index/track_vectors.hpp"
#include "index/vector_array.hpp"
#include "input/discovery.hpp"
#include "input/reader_pool.hpp"
#include "search/named.hpp"
#include "search/passing.hpp"
#include "search/windows.hpp"

namespace coverseek {

/// Turns each kind of input into queries, and their rankings into answers.
class Searcher::State {
 public:
  State(Catalog catalog, System system, std::optional<Names> names, Runtime runtime)
      : catalog_(std::move(catalog)),
        store_(catalog_.store()),
        system_(std::move(system)),
        runtime_(std::move(runtime)),
        only_(std::move(names)),
        keys_(tracks_with_vectors(store_, system_, only_)) {
    if (only_) find_listed(store_, *only_, "tracks of --only", runtime_);
    notice_mixed_front_ends(store_, system_, runtime_);
    without_vector_ = only_ ? select_tracks(store_, 0, only_).size() : catalog_.size();
    without_vector_ -= std::min(without_vector_, keys_.size());
    if (!keys_.empty()) return;
    runtime_.notice(catalog_.size() == 0 ? "the catalog is empty"
                                         : "no track in the catalog has a vector under this model");
  }

  /// The same searcher on the catalog as it is now, or null if that has not changed.
  [[nodiscard]] std::unique_ptr<State> successor() const {
    if (store_.version() == version_) return nullptr;
    const Catalog catalog = Catalog::open(store_.folder());
    const auto [metric, rerank] = system_.settings();
    // Vectors may have been imported anew, with other dimensions.
    const System system = system_.is_imported()
                              ? System::choose(catalog, system_.name()).with({metric, rerank})
                              : system_;
    auto next = std::make_unique<State>(catalog, system, only_, runtime_);
    // A catalog that was replaced by another gives its keys to other tracks.
    if (!store_.version().replaced) next->earlier_ = ranker_ ? ranker_->kept : earlier_;
    next->front_ends_seen_ = front_ends_seen_;
    return next;
  }

  void search_names(const Names& names, Wanted wanted, const AnswerSink& sink) {
    const Keys keys = require_tracks(store_, names);
    const std::vector<TrackEntry> entries = track_entries(store_, keys);
    Keys others =
        difference(to_key_set(keys), keys_);  // which are no candidates, but may have a vector
    if (!others.empty()) others = intersection(others, tracks_with_vectors(store_, system_, {}));

    auto entry = entries.begin();
    ranker().for_each_batch(
        keys, begin(keys.size(), wanted), "searching", [&](std::span<const Query> queries) {
          std::vector<Answer> answers;
          for (const Query& query : queries) {
            const bool has_vector = contains(keys_, query.self) || contains(others, query.self);
            answers.push_back(
                {entry->track.id, has_vector ? "" : why_no_vector(system_, entry->beats)});
            ++entry;
          }
          answer(queries, std::move(answers), wanted, sink);
        });
  }

  void search_all(Wanted wanted, const AnswerSink& sink) {
    if (without_vector_ > 0) {
      runtime_.notice(fmt::format(
          "{} of the tracks have no vector under this model, and are left out", without_vector_));
    }
    TrackLabels& labels = ranker().candidates.labels;
    const std::vector<std::uint32_t> rows = labels.rows_by_id();
    auto row = rows.begin();
    ranker().for_each_batch(picked(keys_, rows), begin(rows.size(), wanted), "searching",
                            [&](std::span<const Query> queries) {
                              std::vector<Answer> answers(queries.size());
                              for (Answer& blank : answers) blank.query = labels[*row++].id;
                              answer(queries, std::move(answers), wanted, sink);
                            });
  }

  void search_files(const Paths& inputs, Wanted wanted, const AnswerSink& sink) {
    const Feature feature = feature_of_catalog(store_);
    const Discovery found = discover(inputs, feature, runtime_);
    if (found.files.empty() && found.skipped.empty())
      fail("there are no track files among the queries");

    TrackBatch batch{*this, found.files.size(), wanted, sink};
    for (const auto& [input, reason] : found.skipped) batch.add({.id = input}, reason);
    const Progress progress(runtime_, "searching", found.files.size());
    read_files(found.files, {feature}, runtime_, [&](std::size_t file, Message&& message) {
      const bool last = message.kind == Message::Kind::end;
      if (last) message.track.id = found.files[file];
      if (!last || !message.text.empty()) batch.add(std::move(message.track), message.text);
      if (last) progress.reach(file + 1);
    });
    batch.flush();
  }

  void search_listed(const Names& names, Wanted wanted, const AnswerSink& sink) {
    const std::vector<Named> all = tracks_or_files(store_, names);
    begin(all.size(), wanted);
    // Neighbours of one kind are searched for together, which keeps the list's order.
    for (auto next = all.begin(); next != all.end();) {
      const Named::Kind kind = next->kind;
      Names some;
      for (; next != all.end() && next->kind == kind; ++next) some.push_back(next->name);
      if (kind == Named::Kind::track) {
        search_names(some, wanted, sink);
      } else if (kind == Named::Kind::file) {
        search_files({some.begin(), some.end()}, wanted, sink);
      } else {
        TrackBatch batch{*this, some.size(), wanted, sink};
        for (const std::string& name : some) batch.add({.id = name}, names_nothing);
        batch.flush();
      }
    }
  }

  void search_tracks(std::span<const Track> tracks, Wanted wanted, const AnswerSink& sink) {
    TrackBatch batch{*this, tracks.size(), wanted, sink};
    const Progress progress(runtime_, "searching", tracks.size());
    for (std::size_t i = 0; i < tracks.size(); ++i) {
      if (batch.add(tracks[i], "")) progress.reach(i + 1);
    }
    batch.flush();
    progress.reach(tracks.size());
  }

  void search_segments(MatrixView<const float> vectors, std::size_t segments, Wanted wanted,
                       const AnswerSink& sink) {
    check_shape(vectors, segments);
    const std::vector<bool> padding = find_padding({vectors, segments}, runtime_);
    std::vector<std::size_t> numbers(vectors.rows() / segments);
    std::iota(numbers.begin(), numbers.end(), 0);
    for_each_batch(
        numbers, begin(numbers.size(), wanted, false), runtime_, "searching", [&](auto some) {
          std::vector<std::vector<float>> unpadded;
          std::vector<Query> queries;
          std::vector<Answer> answers;
          for (const std::size_t number : some) {
            std::vector<float>& own = unpadded.emplace_back();
            for (std::size_t row = number * segments; row < (number + 1) * segments; ++row) {
              if (!padding[row]) own.insert(own.end(), vectors[row].begin(), vectors[row].end());
            }
            queries.push_back(
                {.vector = own.data(),
                 .segments = static_cast<std::uint32_t>(own.size() / vectors.columns())});
            answers.push_back({std::to_string(number),
                               own.empty() || !is_finite(own) ? "is not finite in float32" : ""});
          }
          answer(queries, std::move(answers), wanted, sink);
        });
  }

 private:
  /// Collects queries from outside the catalog, and answers them whenever there are enough.
  struct TrackBatch {
    State& searcher;
    std::size_t expected;
    Wanted wanted;
    const AnswerSink& sink;
    std::size_t most = searcher.begin(expected, wanted);
    std::vector<Track> tracks;
    std::vector<Answer> answers;
    std::size_t beats = 0;

    /// Returns whether that filled the batch.
    bool add(Track track, const std::string& problem) {
      answers.push_back({track.id, problem});
      beats += tracks.emplace_back(std::move(track)).chroma.size();
      if (tracks.size() < most && beats < Ranker::batch_beats) return false;
      flush();
      return true;
    }

    void flush() {
      beats = 0;
      if (!tracks.empty())
        searcher.answer_tracks(std::exchange(tracks, {}), std::exchange(answers, {}), wanted, sink);
    }
  };

  /// The first call computes the vectors that the catalog lacks.
  Ranker& ranker() {
    if (ranker_) return *ranker_;
    ranker_ = Ranker::make(store_, system_, keys_, runtime_, earlier_);
    earlier_ = {};
    version_.own_changes = store_.version().own_changes;  // storing them is no change to follow
    return *ranker_;
  }

  /// Starts a job, and returns how many queries to answer at a time.
  std::size_t begin(std::size_t queries, Wanted wanted, bool have_chroma = true) {
    constexpr std::size_t most_matches = 1 << 19;  // enough to fill a GPU
    if (wanted.covers_only) require_alignment(have_chroma);
    if (queries == 0) return 1;
    const std::size_t matches = std::clamp<std::size_t>(
        std::min(places(wanted, have_chroma), keys_.size()), 1, most_matches);
    return std::min(ranker().begin(queries, have_chroma), most_matches / matches);
  }

  void check_shape(MatrixView<const float> vectors, std::size_t segments) const {
    if (vectors.columns() != system_.dimensions()) {
      fail("the queries have {} dimensions, and the vectors of '{}' have {}", vectors.columns(),
           system_.name(), system_.dimensions());
    }
    if (segments == 0 || segments > limits::segments)
      fail("the queries have {} segments, and the limit is 1 to {}", segments, limits::segments);
    if (vectors.rows() % segments != 0)
      fail("{} vectors do not make queries of {} segments", vectors.rows(), segments);
    if (segments > 1 && !system_.is_imported()) {
      fail("the queries have {} segments, but '{}' is no imported set, so it takes one vector each",
           segments, system_.name());
    }
  }

  void require_alignment(bool have_chroma) const {
    const auto refuse = [](std::string_view cause) {
      fail<UsageError>("only alignment tells which matches are covers, but {}", cause);
    };
    if (!have_chroma) refuse("a query that is a vector cannot be aligned");
    if (!keys_.empty() && !has_chroma(store_)) refuse("the catalog has no chroma to align");
    if (system_.settings().rerank == 0) refuse("rerank is 0; set it to a number of tracks, or all");
  }

  std::size_t places(Wanted wanted, bool have_chroma) {
    return places_to_rank(wanted, system_, have_chroma ? ranker().depth() : 0);
  }

  void answer_tracks(const std::vector<Track>& tracks, std::vector<Answer> answers, Wanted wanted,
                     const AnswerSink& sink) {
    Names ids;
    for (const Track& track : tracks) ids.push_back(track.id);
    std::vector<Query> queries;
    std::set<std::string> new_front_ends;
    for (const Key self : keys_of(store_, ids)) {
      const std::size_t q = queries.size();
      const bool imported = system_.is_imported() && contains(keys_, self);
      queries.push_back({self, {tracks[q].chroma, tracks[q].times}});
      if (imported) queries.back().is_stored = true;
      std::string& problem = answers[q].problem;
      if (problem.empty() && !imported) problem = why_no_vector(system_, tracks[q].chroma.size());
      if (!problem.empty() || imported) continue;
      if (front_ends_seen_.insert(tracks[q].front_end).second)
        new_front_ends.insert(tracks[q].front_end);
    }
    if (!new_front_ends.empty()) notice_mixed_front_ends(store_, system_, runtime_, new_front_ends);
    answer(queries, std::move(answers), wanted, sink);
  }

  /// Completes the answers, each of which comes with its query's name and any problem.
  void answer(std::span<const Query> queries, std::vector<Answer> answers, Wanted wanted,
              const AnswerSink& sink) {
    std::vector<Query> usable;
    std::vector<Answer*> targets;
    bool have_chroma = false;
    for (std::size_t q = 0; q < queries.size(); ++q) {
      answers[q].candidates = keys_.size() - (contains(keys_, queries[q].self) ? 1 : 0);
      const bool is_alignable = !queries[q].track.chroma.empty();
      if (wanted.covers_only && !is_alignable && answers[q].problem.empty())
        answers[q].problem = "has no chroma to align, so its covers cannot be told";
      if (!answers[q].problem.empty() || wanted.k == 0) continue;
      have_chroma = have_chroma || is_alignable;
      usable.push_back(queries[q]);
      targets.push_back(&answers[q]);
    }
    std::vector<Top> tops = ranker().top(usable, places(wanted, have_chroma));
    for (std::size_t q = 0; q < tops.size(); ++q) {
      const Chroma query = usable[q].track.chroma;
      if (!tops[q].head.empty() && tops[q].head[0].best == Outcome())
        notice_if_featureless(targets[q]->query, query, runtime_);
      targets[q]->more_covers =
          cut_to_wanted(tops[q], wanted, usable[q].track, store_, keys_, targets[q]->candidates);
    }
    name_matches(tops, targets);
    explain_matches(usable, tops, targets);
    // A section of a long query may hold parts of several songs, which only a scan tells apart.
    for (std::size_t q = 0; q < usable.size() && !system_.is_imported(); ++q) {
      if (tops[q].aligned == 0 || usable[q].track.chroma.size() <= longest_sequence) continue;
      add_played(segments_of(usable[q].track, usable[q].self, ranker(), store_, runtime_), wanted,
                 *targets[q]);
    }
    for (const Answer* complete : targets) notice_if_gone(*complete);
    for (const std::string device = runtime_.device(); Answer & complete : answers)
      complete.device = device;
    sink(std::move(answers));
  }

  void name_matches(std::span<const Top> tops, std::span<Answer* const> answers) {
    TrackLabels& labels = ranker().candidates.labels;
    const auto for_each_match = [](const Top& top, const auto& visit) {
      std::ranges::for_each(top.head, visit);
      std::ranges::for_each(top.rest, visit);
    };
    std::vector<std::uint32_t> rows;
    for (const Top& top : tops)
      for_each_match(top, [&](const Neighbour& match) { rows.push_back(match.row); });
    labels.load(rows);
    runtime_.context().workers().for_blocks(
        tops.size(), 16, [&](std::size_t first, std::size_t count) {
          for (std::size_t q = first; q < first + count; ++q) {
            for_each_match(tops[q], [&](const Neighbour& match) { labels.prefetch(match.row); });
            answers[q]->rerank = tops[q].aligned;
            answers[q]->matches.reserve(tops[q].head.size() + tops[q].rest.size());
            for_each_match(tops[q], [&](const Neighbour& match) {
              answers[q]->matches.push_back(ranker_->candidates.match(match));
            });
          }
        });
  }

  /// Traces the path of each match that was aligned.
  void explain_matches(std::span<const Query> queries, std::span<const Top> tops,
                       std::span<Answer* const> answers) {
    std::vector<std::pair<std::size_t, std::size_t>> matches;  // a query, and a place in its head
    Keys keys;
    for (std::size_t q = 0; q < tops.size(); ++q) {
      const Head& head = tops[q].head;
      for (std::size_t i = 0; i < head.size(); ++i) {
        matches.emplace_back(q, i);
        keys.push_back(keys_[head[i].row]);
      }
    }
    if (keys.empty()) return;
    const ChromaBatch tracks(store_, keys);
    runtime_.context().workers().for_each(matches.size(), [&](std::size_t match, std::size_t) {
      const auto [q, i] = matches[match];
      answers[q]->matches[i].alignment =
          explain(queries[q].track, {tracks.chroma[match], tracks.times[match]},
                  tops[q].head[i].best, tries_for(tops[q].head[i], answers[q]->candidates))
              .alignment;
    });
  }

  /// A library that was copied and then deleted leaves tracks behind, which rank first as copies.
  void notice_if_gone(const Answer& answer) {
    if (told_of_gone_ || !answer.has_cover()) return;
    const Match& best = answer.matches[0];
    if (best.alignment.value_or(Alignment()).verdict != Verdict::copy ||
        !best.id.starts_with('/') || !is_gone(best.id))
      return;
    runtime_.notice(
        fmt::format("{}: is a copy of the query, but its file is gone; `coverseek remove CATALOG "
                    "FOLDER` drops a folder's tracks",
                    best.id));
    told_of_gone_ = true;
  }

  Catalog catalog_;
  const Store& store_;
  System system_;
  Runtime runtime_;
  sql::Version version_ = store_.version();
  std::optional<Names> only_;
  Keys keys_;  // of the candidates
  std::size_t without_vector_ = 0;
  KeptData earlier_;  // of the state before this one
  std::unique_ptr<Ranker> ranker_;
  std::set<std::string> front_ends_seen_;
  bool told_of_gone_ = false;
};

Searcher::Searcher(const Catalog& catalog, const System& system, const std::optional<Names>& only,
                   const Runtime& runtime)
    : state_(std::make_unique<State>(catalog, system, only, runtime)) {}
Searcher::Searcher(Searcher&&) noexcept = default;
Searcher::~Searcher() = default;

Searcher::State& Searcher::current() {
  if (auto next = state_->successor()) state_ = std::move(next);
  return *state_;
}

void Searcher::search_names(const Names& names, Wanted wanted, const AnswerSink& sink) {
  current().search_names(names, wanted, sink);
}

void Searcher::search_all(Wanted wanted, const AnswerSink& sink) {
  current().search_all(wanted, sink);
}

void Searcher::search_files(const Paths& inputs, Wanted wanted, const AnswerSink& sink) {
  current().search_files(inputs, wanted, sink);
}

void Searcher::search_listed(const Names& names, Wanted wanted, const AnswerSink& sink) {
  current().search_listed(names, wanted, sink);
}

void Searcher::search_tracks(std::span<const Track> tracks, Wanted wanted, const AnswerSink& sink) {
  current().search_tracks(tracks, wanted, sink);
}

void Searcher::search_vectors(MatrixView<const float> vectors, Wanted wanted,
                              const AnswerSink& sink) {
  search_segments(vectors, 1, wanted, sink);
}

void Searcher::search_segments(MatrixView<const float> vectors, std::size_t segments, Wanted wanted,
                               const AnswerSink& sink) {
  current().search_segments(vectors, segments, wanted, sink);
}

}  // namespace coverseek
