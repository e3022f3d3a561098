#pragma once

#include <algorithm>
#include <concepts>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "coverseek/add.hpp"
#include "coverseek/catalog.hpp"
#include "coverseek/compare.hpp"
#include "coverseek/system.hpp"

namespace coverseek {

struct Match {
  std::string id;
  std::string title;
  std::string artist;
  double distance = 0;
  std::optional<Alignment> alignment;  ///< if it was reranked; A is the query
  std::string album;
  std::string composer;
  std::string isrc;
};

struct Answer {
  std::string query;
  std::string problem;  ///< why the query could not be searched for, or empty
  /// The reranked ones, and then the others by distance. Ties go by id. The reranked go by score,
  /// and under a network by their distance too.
  std::vector<Match> matches;
  std::size_t candidates = 0;  ///< the tracks that it was ranked against
  std::size_t rerank = 0;      ///< how many of them were aligned with it
  std::string device;
  /// Whether `k` cut off a likely cover or copy, as it does when more than `k` tracks pass.
  bool more_covers = false;

  /// Whether a match is likely a cover or a copy. Only reranking can tell.
  [[nodiscard]] bool has_cover() const {
    return std::ranges::any_of(
        matches, [](const Match& match) { return match.alignment && match.alignment->is_cover(); });
  }
};

/// Which matches an answer gets. A plain number is `k`.
struct Wanted {
  Wanted(std::size_t most, bool only_covers = false) : k(most), covers_only(only_covers) {}

  std::size_t k;  ///< at most this many
  /// Only likely covers and copies, however many other tracks rank ahead of them. It is a
  /// `UsageError` for a search that aligns nothing.
  bool covers_only;
};

/// Gets one answer for each query, in order, as they are ready.
class AnswerSink {
 public:
  using Batches = std::function<void(std::vector<Answer>)>;

  /// From any function that takes an answer.
  template <std::invocable<Answer> Take>
  AnswerSink(Take take)
      : take_([take](std::vector<Answer>&& answers) mutable {
          for (Answer& answer : answers) take(std::move(answer));
        }) {}

  /// From a function that takes all the answers that became ready together.
  static AnswerSink of_batches(Batches take) { return {std::move(take), {}}; }

  void operator()(std::vector<Answer> answers) const { take_(std::move(answers)); }

 private:
  AnswerSink(Batches take, std::nullptr_t) : take_(std::move(take)) {}

  Batches take_;
};

/// Ranks a catalog's tracks, exactly. Each search sees the tracks that the catalog has when it
/// starts. A query that is one of them is left out of its own answer. `k` may exceed their number.
class Searcher {
 public:
  /// The first search computes the vectors that the catalog lacks. It keeps them there, unless the
  /// catalog is read-only or has a writer. `only` narrows the candidates.
  Searcher(const Catalog& catalog, const System& system, const std::optional<Names>& only = {},
           const Runtime& runtime = Runtime());
  Searcher(Searcher&&) noexcept;
  ~Searcher();

  /// Tracks of the catalog. Throws before any answer if it lacks one.
  void search_names(const Names& names, Wanted wanted, const AnswerSink& sink);
  /// Every candidate, in the order of their ids.
  void search_all(Wanted wanted, const AnswerSink& sink);
  /// Files, and the files under folders.
  void search_files(const Paths& inputs, Wanted wanted, const AnswerSink& sink);
  /// A mix of the catalog's tracks and of files, told apart as by `tracks_named`. A name that is
  /// neither gets an answer with a problem.
  void search_listed(const Names& names, Wanted wanted, const AnswerSink& sink);
  void search_tracks(std::span<const Track> tracks, Wanted wanted, const AnswerSink& sink);
  /// Vectors of the model's own kind. The queries are named by their rows, from 0.
  void search_vectors(MatrixView<const float> vectors, Wanted wanted, const AnswerSink& sink);
  /// The same where each query has `segments` consecutive rows, padded as for `import_segments`.
  /// Only an imported set takes more than one.
  void search_segments(MatrixView<const float> vectors, std::size_t segments, Wanted wanted,
                       const AnswerSink& sink);

 private:
  class State;
  State& current();

  std::unique_ptr<State> state_;
};

/// The track of each name, from the catalog or else from a file, as `compare` needs them. The path
/// of a track file means that file, even if it is also the tail of another's path in the catalog.
std::vector<Track> tracks_named(const Catalog& catalog, const Names& names,
                                const Runtime& runtime = Runtime());

}  // namespace coverseek
