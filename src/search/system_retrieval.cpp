// A system's ranking, which is its `Ranker`'s, in batches.

#include <cmath>
#include <numbers>

#include "backend/context.hpp"
#include "search/retrieval.hpp"

namespace coverseek {
namespace {

class SystemRetrieval final : public Retrieval {
 public:
  SystemRetrieval(const Store& store, const System& system, Keys references, const Runtime& runtime)
      : ranker_(Ranker::make(store, system, std::move(references), runtime)),
        has_network_(system.has_network()),
        runtime_(runtime) {}

  [[nodiscard]] std::size_t depth() const override { return ranker_->depth(); }
  [[nodiscard]] std::string device() const override { return runtime_.device(); }

  std::vector<Ranks> cover_ranks(std::span<const Key> queries,
                                 std::span<const Relatives> relatives) override {
    std::size_t largest = 1;
    for (const auto& [clique, duplicates] : relatives)
      largest = std::max(largest, clique.size() + duplicates.size());
    constexpr std::size_t most_pairs = 1 << 22;  // of a query and a relative, in a batch
    std::vector<Ranks> ranks;
    in_batches(queries, divide_up(most_pairs, largest), [&](std::size_t first, auto some) {
      std::ranges::move(ranker_->cover_ranks(some, relatives.subspan(first)),
                        std::back_inserter(ranks));
    });
    return ranks;
  }

  std::vector<RowList> top(std::span<const Key> queries, std::size_t k) override {
    std::vector<RowList> tops;
    in_batches(queries, divide_up(batch_distances, k), [&](std::size_t, auto some) {
      for (const Top& found : ranker_->top(some, k)) {
        RowList& rows = tops.emplace_back();
        for (const Aligned& entry : found.head) rows.push_back(entry.row);
        for (const Neighbour& entry : found.rest) rows.push_back(entry.row);
      }
    });
    return tops;
  }

  void distances(std::span<const Key> queries, const TakeDistances& take) override {
    const std::size_t size = ranker_->candidates.size();
    in_batches(queries, divide_up(batch_distances, size), [&](std::size_t first, auto some) {
      Matrix<double> values(some.size(), size);
      for (std::size_t q = 0; const Top& all : ranker_->top(some, size)) spread(all, values[q++]);
      take(first, {values.data(), values.rows(), values.columns()});
    });
  }

  std::size_t wins(std::span<const Key> queries, std::span<const Contest> contests) override {
    std::size_t count = 0;
    auto next = contests.begin();
    ranker_->for_each_batch(queries, 2048, "ranking", [&](std::span<const Query> some) {
      std::vector<Head> lists(some.size());
      for (Head& two : lists) {
        for (const std::uint32_t row : *next++) two.push_back({{.row = row}});
      }
      ranker_->score(some, lists);
      for (const Head& two : lists) count += two[0].standing() < two[1].standing() ? 1 : 0;
    });
    return count;
  }

 private:
  void in_batches(std::span<const Key> queries, std::size_t most,
                  const std::function<void(std::size_t, std::span<const Query>)>& rank) {
    std::size_t first = 0;
    ranker_->for_each_batch(queries, std::min(most, ranker_->begin(queries.size(), true)),
                            "ranking", [&](std::span<const Query> some) {
                              rank(first, some);
                              first += some.size();
                            });
  }

  /// Turns a whole ranking into distances with the same order and ties. With no reranking, they are
  /// the system's own. Otherwise the aligned tracks get values below 1, which fall as their merit
  /// rises, and the rest get their distance plus 1. Where rounding would make a tie of two that
  /// differ, the later one is raised to the next float64.
  void spread(const Top& ranking, std::span<double> distances) const {
    std::optional<std::pair<double, double>> last_standing;
    double last = 0;
    const auto place = [&](std::uint32_t row, std::pair<double, double> standing, double value) {
      if (standing != last_standing)
        last = last_standing ? std::max(value, std::nextafter(last, INFINITY)) : value;
      last_standing = standing;
      distances[row] = last;
    };
    for (const Aligned& entry : ranking.head) {
      // A network's merit has its distance in it, so equal merits are a tie.
      place(entry.row, {-entry.merit, has_network_ ? 0 : entry.distance},
            std::atan2(1, entry.merit) / std::numbers::pi);
    }
    for (const Neighbour& entry : ranking.rest)
      place(entry.row, {INFINITY, entry.distance}, (depth() > 0 ? 1 : 0) + entry.distance);
  }

  std::unique_ptr<Ranker> ranker_;
  bool has_network_;
  Runtime runtime_;
};

}  // namespace

std::unique_ptr<Retrieval> system_retrieval(const Store& store, const System& system,
                                            Keys references, const Runtime& runtime) {
  return std::make_unique<SystemRetrieval>(store, system, std::move(references), runtime);
}

}  // namespace coverseek
