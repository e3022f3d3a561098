#include "coverseek/evaluate.hpp"

#include <cmath>
#include <unordered_map>

#include "base/fail.hpp"
#include "catalog/names.hpp"
#include "coverseek/files.hpp"
#include "search/distance_output.hpp"
#include "search/row_ranks.hpp"
#include "search/scores.hpp"

namespace coverseek {
namespace {

/// The rows of those of each group's tracks that are references.
std::vector<RowList> rows_of(const std::vector<Keys>& groups, const Keys& references) {
  std::vector<RowList> rows(groups.size());
  for (std::size_t i = 0; i < groups.size(); ++i) {
    for (const Key key : groups[i]) {
      if (contains(references, key)) rows[i].push_back(position(references, key));
    }
  }
  return rows;
}

/// The queries of one evaluation and their right answers, which are the same for every contender.
class QuerySet {
 public:
  QuerySet(const EvalTracks& tracks, const Selection& selection, const Cliques& cliques,
           const EvalOptions& options, const Runtime& runtime)
      : tracks_(tracks),
        selection_(selection),
        references_(selection.references),
        options_(options),
        runtime_(runtime),
        works_(group_by_clique(tracks.find(all_names(cliques)), cliques)),
        work_rows_(rows_of(works_, references_)),
        blank_{.coverage = selection.coverage(tracks, all_names(cliques), options)} {
    choose_queries();
    if (queries_.empty()) fail_for_want_of("no pair of covers", tracks, blank_.coverage);
    for (std::size_t q = 0; std::string & id : tracks.ids(queries_))
      blank_.queries[q++].id = std::move(id);
    notice_unscored();
    blank_.coverage.identical = count_identical();
  }

  /// The tracks that are ranked or that rank.
  [[nodiscard]] Keys keys() const {
    Keys keys;
    std::ranges::set_union(references_,
                           options_.distances_out ? matrix_rows() : to_key_set(queries_),
                           std::back_inserter(keys));
    return keys;
  }

  [[nodiscard]] Evaluation run(const Contender& contender) const {
    Evaluation evaluation = blank_;
    auto& [coverage, scores, queries] = evaluation;
    const auto retrieval = Retrieval::make(tracks_, contender, references_, runtime_);
    std::vector<Ranks> ranks = options_.distances_out
                                   ? write_and_rank(*options_.distances_out, contender, *retrieval)
                                   : retrieval->cover_ranks(queries_, relatives_);
    const std::vector<bool> seen = trained_on(tracks_, contender, works_);
    for (std::size_t q = 0; q < queries.size(); ++q) {
      queries[q].ranks = std::move(ranks[q]);
      coverage.trained_on += seen[queries[q].clique] ? 1 : 0;
    }
    scores = score(queries);
    find_rivals(*retrieval, queries);

    const bool all_are_references = std::ranges::includes(references_, to_key_set(queries_));
    coverage.rerank =
        std::min(retrieval->depth(), references_.size() - (all_are_references ? 1 : 0));
    coverage.device = retrieval->device();
    const Distances* matrix = contender.distances();
    coverage.looks_reversed = matrix != nullptr && looks_reversed(*retrieval);
    if (coverage.looks_reversed) {
      runtime_.notice(fmt::format(
          "{}: most covers come after most other tracks, so it looks like {}", matrix->name(),
          matrix->larger_is_nearer()
              ? "distances, where smaller is nearer; if so, leave out --similarities"
              : "similarities, where larger is nearer; if so, add --similarities"));
    }
    return evaluation;
  }

 private:
  /// A query needs a cover among the references that is not one of its duplicates.
  void choose_queries() {
    const Names listed = all_names(options_.duplicates);
    const std::vector<Keys> copies = group_by_clique(tracks_.find(listed), options_.duplicates);
    std::ignore = tracks_.find_listed(listed, "listed duplicates", runtime_);
    copy_rows_ = rows_of(copies, references_);
    std::unordered_map<Key, std::span<const std::uint32_t>> duplicates;
    for (std::size_t i = 0; i < copies.size(); ++i) {
      for (const Key key : copies[i]) duplicates[key] = copy_rows_[i];
    }

    for (std::size_t work = 0; work < works_.size(); ++work) {
      for (const Key key : works_[work]) {
        if (!contains(selection_.queries, key)) continue;
        const auto own = duplicates[key];
        const std::uint32_t self = row_among(references_, key);
        const auto is_cover = [&](std::uint32_t row) { return row != self && !contains(own, row); };
        if (std::ranges::none_of(work_rows_[work], is_cover)) continue;
        queries_.push_back(key);
        relatives_.push_back({work_rows_[work], own});
        // A query that has duplicates is one of them.
        const std::size_t left_out = own.empty() && self != no_track ? 1 : own.size();
        blank_.queries.push_back({.clique = work, .ranked = references_.size() - left_out});
      }
    }
  }

  void notice_unscored() const {
    if (!options_.queries) return;
    const Keys asked = to_key_set(tracks_.find(*options_.queries));
    const Keys unscored = difference(asked, to_key_set(queries_));
    if (unscored.empty()) return;
    runtime_.notice(fmt::format(
        "{} of the {} queries, such as '{}', have no vector or no cover among the references, and "
        "are not scored",
        unscored.size(), asked.size(), tracks_.ids({unscored.data(), 1})[0]));
  }

  /// The queries that have a cover with the very same chroma.
  [[nodiscard]] std::size_t count_identical() const {
    if (tracks_.store() == nullptr || !has_chroma(*tracks_.store())) return 0;
    Keys keys = queries_;
    for (const RowList& rows : work_rows_) {
      for (const std::uint32_t row : rows) keys.push_back(references_[row]);
    }
    keys = to_key_set(std::move(keys));
    const std::vector<TrackEntry> entries = tracks_.entries(keys);
    std::map<std::pair<std::size_t, std::uint64_t>, RowList> by_chroma;  // in each work
    for (std::size_t work = 0; work < works_.size(); ++work) {
      for (const std::uint32_t row : work_rows_[work]) {
        const TrackEntry& entry = entries[position(keys, references_[row])];
        if (entry.beats > 0) by_chroma[{work, entry.fingerprint}].push_back(row);
      }
    }
    std::size_t count = 0;
    for (std::size_t q = 0; q < queries_.size(); ++q) {
      const RowList& same =
          by_chroma[{blank_.queries[q].clique, entries[position(keys, queries_[q])].fingerprint}];
      const auto is_cover = [&](std::uint32_t row) {
        return references_[row] != queries_[q] && !contains(relatives_[q].duplicates, row);
      };
      count += std::ranges::any_of(same, is_cover) ? 1 : 0;
    }
    return count;
  }

  /// A matrix also has rows for the listed tracks that have no cover.
  [[nodiscard]] Keys matrix_rows() const {
    if (options_.queries) return selection_.queries;
    Keys listed;
    for (const Keys& work : works_) listed.insert(listed.end(), work.begin(), work.end());
    return intersection(selection_.queries, to_key_set(std::move(listed)));
  }

  /// The ranks are read from the matrix as it is written, so that nothing is aligned twice.
  [[nodiscard]] std::vector<Ranks> write_and_rank(const std::filesystem::path& path,
                                                  const Contender& contender,
                                                  Retrieval& retrieval) const {
    std::unordered_map<Key, std::size_t> places;
    for (const Key key : queries_) places.emplace(key, places.size());
    std::vector<Ranks> ranks(queries_.size());
    write_matrix(path, tracks_, contender, retrieval, matrix_rows(), references_, options_,
                 runtime_, [&](Key key, std::span<double> distances) {
                   if (!places.contains(key)) return;
                   const std::size_t q = places.at(key);
                   ranks[q] = ranks_in(distances, row_among(references_, key), relatives_[q]);
                 });
    return ranks;
  }

  void find_rivals(Retrieval& retrieval, std::vector<QueryRanks>& queries) const {
    constexpr std::size_t most_rivals = 3;
    const std::vector<std::size_t> worst = worst_queries(queries, options_.explained);
    if (worst.empty()) return;
    std::size_t related = 0;
    for (const auto& [clique, duplicates] : picked(relatives_, worst))
      related = std::max(related, clique.size() + duplicates.size());
    std::vector<RowList> tops = retrieval.top(picked(queries_, worst), related + most_rivals);
    for (std::size_t i = 0; i < worst.size(); ++i) {
      QueryRanks& query = queries[worst[i]];
      const Relatives& own = relatives_[worst[i]];
      std::erase_if(tops[i], [&](std::uint32_t row) {
        return contains(own.clique, row) || contains(own.duplicates, row);
      });
      const std::size_t ahead = query.ranks.back() - query.ranks.size();  // of its last cover
      tops[i].resize(std::min({tops[i].size(), ahead, most_rivals}));
      query.rivals = tracks_.ids(picked(references_, tops[i]));
    }
  }

  /// Whether a matrix seems to hold similarities in place of distances, or the reverse. Each of a
  /// sample of the queries votes on whether its covers are farther than most tracks, and the lead
  /// must be two standard deviations. Bad ranks would not prove it, as ties also put covers last.
  [[nodiscard]] bool looks_reversed(Retrieval& retrieval) const {
    constexpr std::size_t most_voters = 200;
    std::vector<std::size_t> voters;
    for (std::size_t q = 0; q < queries_.size(); q += queries_.size() / most_voters + 1)
      voters.push_back(q);
    int lead = 0;
    retrieval.distances(picked(queries_, voters), [&](std::size_t first, MatrixView<double> rows) {
      for (std::size_t i = 0; i < rows.rows(); ++i) {
        const std::size_t q = voters[first + i];
        lead += covers_side(rows[i], row_among(references_, queries_[q]), relatives_[q]);
      }
    });
    return lead >= 2 * std::sqrt(voters.size());
  }

  const EvalTracks& tracks_;
  const Selection& selection_;
  const Keys& references_;
  const EvalOptions& options_;
  const Runtime& runtime_;

  std::vector<Keys> works_;
  std::vector<RowList> work_rows_;
  std::vector<RowList> copy_rows_;  // of each group of duplicates
  Evaluation blank_;                // with no ranks yet
  Keys queries_;                    // clique by clique
  std::vector<Relatives> relatives_;
};

}  // namespace

const std::string& Contender::name() const {
  return system() != nullptr ? system()->name() : distances()->name();
}

std::string Contender::metric() const {
  if (system() != nullptr) return std::string(to_string(system()->settings().metric));
  return distances()->larger_is_nearer() ? "similarities" : "distances";
}

std::vector<Evaluation> evaluate(const std::optional<Catalog>& catalog,
                                 std::span<const Contender> contenders, const Cliques& cliques,
                                 const EvalOptions& options, const Runtime& runtime) {
  if (options.distances_out) {
    if (contenders.size() > 1)
      fail<UsageError>("a matrix of distances is written for one model at a time");
    check_output(*options.distances_out, OutputKind::distances);
  }
  const EvalTracks tracks(catalog, contenders);
  const Selection selection(tracks, contenders, options, runtime);
  const QuerySet queries(tracks, selection, cliques, options, runtime);
  prepare_systems(tracks, contenders, queries.keys(), runtime);
  std::vector<Evaluation> evaluations;
  for (const Contender& contender : contenders) evaluations.push_back(queries.run(contender));
  return evaluations;
}

std::vector<Evaluation> evaluate(const Catalog& catalog, std::span<const System> systems,
                                 const Cliques& cliques, const EvalOptions& options,
                                 const Runtime& runtime) {
  return evaluate(catalog, std::vector<Contender>(systems.begin(), systems.end()), cliques, options,
                  runtime);
}

}  // namespace coverseek
