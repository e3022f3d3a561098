#pragma once

// Scores for systems, by the rules in docs/evaluation.md. Several systems are scored on the same
// tracks: those that all of them have a vector or a distance for. Models that differ only in their
// chains share the work of embedding.

#include <array>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "coverseek/catalog.hpp"
#include "coverseek/distances.hpp"
#include "coverseek/system.hpp"

namespace coverseek {

/// What an evaluation scores: a system that ranks a catalog's tracks, or a matrix of distances.
class Contender {
 public:
  Contender(System system) : source_(std::move(system)) {}
  Contender(Model model) : source_(System(std::move(model))) {}
  Contender(Distances distances) : source_(std::move(distances)) {}

  /// One of these two is null.
  [[nodiscard]] const System* system() const { return std::get_if<System>(&source_); }
  [[nodiscard]] const Distances* distances() const { return std::get_if<Distances>(&source_); }

  [[nodiscard]] const std::string& name() const;
  /// A system's metric; for a matrix, "distances" or "similarities".
  [[nodiscard]] std::string metric() const;

 private:
  std::variant<System, Distances> source_;
};

struct EvalOptions {
  std::optional<Names> only;
  Cliques duplicates;               ///< a query's duplicates are left out of its ranking
  std::optional<Names> queries;     ///< by default, every listed track
  std::optional<Names> references;  ///< the tracks that are ranked; by default, all
  std::size_t explained = 10;       ///< how many of the worst queries get their `rivals`
  /// Where to write the matrix that is scored, as `write_distances` does. It needs one contender.
  std::optional<std::filesystem::path> distances_out;
};

/// What a score was computed on.
struct Coverage {
  std::size_t candidates = 0;  ///< the tracks ranked; each query faces all but itself
  std::size_t listed = 0;      ///< the tracks in the list
  std::size_t absent = 0;      ///< of those, the ones that are not in the catalog
  std::size_t dropped = 0;     ///< and the ones with no vector: too short, or not imported
  std::size_t trained_on = 0;  ///< the queries whose clique the model was trained on
  std::size_t rerank = 0;      ///< how many candidates each query was aligned with
  std::string device;
  std::string first_absent;     ///< as the list names it
  std::size_t identical = 0;    ///< the queries with a cover that has the very same chroma
  bool looks_reversed = false;  ///< whether a matrix puts most covers farther than other tracks
};

struct QueryRanks {
  std::string id;
  std::size_t clique = 0;            ///< its place in the list
  std::vector<std::uint32_t> ranks;  ///< of its covers, ascending from 1; there is at least one
  std::size_t ranked = 0;            ///< the length of its ranking
  Names rivals;  ///< for one of the worst queries, the first few tracks that beat a cover

  [[nodiscard]] double average_precision() const;
  [[nodiscard]] double reciprocal_rank() const;
  [[nodiscard]] double first_rank() const;
  [[nodiscard]] double average_rank() const;
  /// The percentage of the other works' tracks that come before a cover, on average: 0 is perfect,
  /// and 50 is chance.
  [[nodiscard]] double normalized_average_rank() const;
};

struct Scores {
  double map = 0;
  std::array<double, 2> map_interval{};  ///< 95%, by bootstrap over cliques
  double average_rank = 0;               ///< over all pairs of a query and a cover
  double average_rank_per_query = 0;
  double mean_first_rank = 0;  ///< MR1
  double mrr = 0;
  std::map<std::size_t, double> precision_at;  ///< 1 and 10
  double normalized_average_rank = 0;          ///< NAR, in percent
  std::map<std::size_t, double> recall_at;     ///< 1, 10 and 100
};

struct Evaluation {
  Coverage coverage;
  Scores scores;
  std::vector<QueryRanks> queries;  ///< clique by clique
};

/// One for each contender. Matrices need no catalog: the tracks are then those of the first.
std::vector<Evaluation> evaluate(const std::optional<Catalog>& catalog,
                                 std::span<const Contender> contenders, const Cliques& cliques,
                                 const EvalOptions& options = {},
                                 const Runtime& runtime = Runtime());
std::vector<Evaluation> evaluate(const Catalog& catalog, std::span<const System> systems,
                                 const Cliques& cliques, const EvalOptions& options = {},
                                 const Runtime& runtime = Runtime());

/// Reads lists with the names that the tracks of such an evaluation have.
ListReader list_reader(const std::optional<Catalog>& catalog,
                       std::span<const Contender> contenders = {},
                       const Runtime& runtime = Runtime());

/// One score less another, with its 95% interval. Each resample draws the same cliques for both, so
/// the interval is far narrower than their own two suggest.
struct Difference {
  double value = 0;
  std::array<double, 2> interval{};
};

struct Differences {
  Difference map;
  Difference mrr;
  Difference mean_first_rank;
  Difference normalized_average_rank;
};

/// `evaluation` less `baseline`. Throws unless they are on the same queries.
Differences differences(const Evaluation& evaluation, const Evaluation& baseline);

/// Writes a contender's distances from the queries of `options`, or else from all tracks, to its
/// references: as float64 with lists of ids beside it if `path` ends in .npy, and else in MIREX's
/// format. Their order is the contender's ranking, reranking included.
void write_distances(const std::optional<Catalog>& catalog, const Contender& contender,
                     const std::filesystem::path& path, const EvalOptions& options = {},
                     const Runtime& runtime = Runtime());

struct TripletEvaluation {
  Coverage coverage;
  std::size_t triplets = 0;  ///< those whose three tracks all have a vector
  std::size_t right = 0;     ///< the cover does strictly better than the other track
};

/// Of the `options`, these use `only`.
std::vector<TripletEvaluation> evaluate(const std::optional<Catalog>& catalog,
                                        std::span<const Contender> contenders,
                                        std::span<const Triplet> triplets,
                                        const EvalOptions& options = {},
                                        const Runtime& runtime = Runtime());
std::vector<TripletEvaluation> evaluate(const Catalog& catalog, std::span<const System> systems,
                                        std::span<const Triplet> triplets,
                                        const EvalOptions& options = {},
                                        const Runtime& runtime = Runtime());

}  // namespace coverseek
