#include "coverseek/group.hpp"

#include <map>
#include <numeric>

#include "align/explain.hpp"
#include "align/score.hpp"
#include "align/signatures.hpp"
#include "base/fail.hpp"
#include "catalog/labels.hpp"
#include "catalog/names.hpp"
#include "chroma/silence.hpp"
#include "index/sections.hpp"
#include "search/backgrounds.hpp"
#include "search/works.hpp"

namespace coverseek {
namespace {

/// The score from which a pair can back up a link.
constexpr double least_support = 3;

/// The `Backgrounds::evidence` from which a pair is a link, and from which it is past doubt.
constexpr double least_link = 3.6, least_certain = 7.6;

struct Scored : Encounter {
  Outcome best;
  bool is_traced = false;
  /// The most that its alignment allows it to be.
  TrackPair::Strength limit = TrackPair::Strength::support;
};

/// What a pair can be at most, going by how much of each track its alignment covers.
TrackPair::Strength strength_allowed(const Alignment& found, TimedChroma a, TimedChroma b) {
  using enum TrackPair::Strength;
  if (!found.is_cover()) return support;
  const auto share = [](TimedChroma track, const Stretch& part) {
    return static_cast<double>(part.end_beat - part.first_beat) /
           static_cast<double>(without_silence(track.chroma).size());
  };
  const double of_a = share(a, found.a), of_b = share(b, found.b);
  // A concert or a mix is no version of the songs in it.
  if ((a.chroma.size() > longest_sequence && of_a < 1.0 / 3) ||
      (b.chroma.size() > longest_sequence && of_b < 1.0 / 3))
    return support;
  // Nor is a medley a copy of them, though a short clip is one of its song.
  const bool is_clip =
      std::min(a.chroma.size(), b.chroma.size()) < 128 && std::max(of_a, of_b) > 0.75;
  const bool is_whole = std::min(of_a, of_b) > 0.6;
  if (found.verdict == Verdict::copy && (is_whole || is_clip)) return copy;
  return is_whole ? whole : link;
}

/// The tracks are numbered in the order of their ids.
class Grouper {
 public:
  Grouper(const Store& store, const Model& model, const GroupOptions& options,
          const Runtime& runtime)
      : store_(store),
        model_(model),
        runtime_(runtime),
        ascending_(select_tracks(store, 1, options.only)),
        labels_(store, ascending_),
        rows_(labels_.rows_by_id()),
        keys_(picked(ascending_, rows_)),
        depth_(
            options.rerank.value_or(std::max<std::size_t>(20'000'000 / (keys_.size() + 1), 200))),
        backgrounds_(keys_.size()) {}

  Grouping run() {
    Grouping grouping{.tracks = keys_.size()};
    if (keys_.size() > 1) grouping.works = join(align_all(grouping.pairs));
    grouping.device = runtime_.device();
    return grouping;
  }

 private:
  /// Each track is a query among the tracks after it, so no pair is aligned twice. The first track
  /// aligns `depth_` of them, and the others fewer, in proportion to how many come after them.
  std::vector<Scored> align_all(std::size_t& aligned) {
    constexpr std::size_t kept = 64;  // of each query's best
    KeptData data;
    CatalogIndex stored(store_, model_, ascending_, data, runtime_);
    stored.ensure(ascending_, true);
    stored.check_sizes();
    const std::vector<Bytes> signatures = picked(stored.tracks().signatures, rows_),
                             records = picked(stored.tracks().records, rows_);
    const TrackSections tracks{signatures, records};
    OnDevice<SequenceIndex> index(runtime_, [&](Backend& on) { return on.sequence_index(tracks); });
    QueryMaker make_queries(model_, runtime_);

    const std::size_t count = keys_.size(), depth = std::min(depth_, count);
    const auto scan_work = static_cast<double>(count * view_count * network_dimensions);
    runtime_.context().expect_work(static_cast<double>(count) / 2 *
                                   (scan_work + pair_work * static_cast<double>(depth)));
    std::vector<Scored> found;
    const Progress progress(runtime_, "aligning", count * count);  // the later queries are quicker
    for (std::uint32_t a = 0; a + 1 < count;
         progress.reach(count * count - (count - a) * (count - a))) {
      const ChromaBatch batch(
          store_, std::span(keys_).subspan(a, std::min<std::size_t>(64, count - 1 - a)), 1 << 18);
      for (const QuerySections& query :
           make_queries(batch.chroma, std::span(signatures).subspan(a), true)) {
        const std::size_t later = count - 1 - a;
        // A few at least, since copies tend to have neighbouring ids.
        const std::size_t own = std::min(
            later, std::max(divide_up(depth * later, count), std::min<std::size_t>(depth, 8)));
        const Ranking ranking =
            index(&SequenceIndex::rank, query, RankRequest{a, own, std::min(own, kept), {}, true});
        aligned += ranking.aligned;
        // Identical tracks all tie. A few of them are enough to connect them all.
        for (const Ranked& match :
             std::span(ranking.first).first(std::min(ranking.first.size(), kept))) {
          const Encounter pair{a, match.track,
                               score_of(match.best, query.size(), tracks.sections(match.track)),
                               match.distance};
          backgrounds_.add(pair);
          if (pair.score >= least_support) found.push_back({pair, match.best});
        }
        ++a;
      }
    }
    progress.reach(count * count);
    return found;
  }

  /// Each round takes the works of the one before out of the backgrounds, so a song with many
  /// versions does not stand in its own way.
  std::vector<Work> join(std::vector<Scored> scored) {
    using enum TrackPair::Strength;
    constexpr int rounds = 3;
    std::vector<TrackPair> pairs;
    for (const Scored& pair : scored)
      pairs.push_back({pair.a, pair.b, support, {.score = pair.score}});
    Partition parts = partition(keys_.size(), {});
    for (int round = 0; round < rounds; ++round) {
      backgrounds_.measure(parts.works);
      trace_links(scored, pairs);
      for (std::size_t i = 0; i < pairs.size(); ++i) {
        const double evidence = backgrounds_.evidence(scored[i]);
        const auto earned = evidence >= least_certain ? whole
                            : evidence >= least_link  ? link
                                                      : support;
        pairs[i].strength = scored[i].limit == copy ? copy : std::min(scored[i].limit, earned);
      }
      parts = partition(keys_.size(), pairs);
    }
    return works_of(parts, pairs);
  }

  /// Traces the pairs that have the evidence to be links, or that may be copies.
  void trace_links(std::span<Scored> scored, std::span<TrackPair> pairs) const {
    constexpr double farthest_copy = 0.15;
    std::vector<std::size_t> wanted;
    for (std::size_t i = 0; i < scored.size(); ++i) {
      if (backgrounds_.evidence(scored[i]) < least_link && scored[i].distance > farthest_copy)
        continue;
      if (!std::exchange(scored[i].is_traced, true)) wanted.push_back(i);
    }
    for_each_batch(wanted, 1024, runtime_, "tracing matches", [&](auto some) {
      Keys keys;
      for (const std::size_t i : some)
        keys.insert(keys.end(), {keys_[scored[i].a], keys_[scored[i].b]});
      const ChromaBatch tracks(store_, keys);
      runtime_.context().workers().for_each(some.size(), [&](std::size_t n, std::size_t) {
        const TimedChroma a{tracks.chroma[2 * n], tracks.times[2 * n]},
            b{tracks.chroma[2 * n + 1], tracks.times[2 * n + 1]};
        const std::size_t i = some[n];
        pairs[i].alignment = explain(a, b, scored[i].best, 1).alignment;
        scored[i].limit = strength_allowed(pairs[i].alignment, a, b);
      });
    });
  }

  [[nodiscard]] std::vector<Work> works_of(const Partition& parts,
                                           std::span<const TrackPair> pairs) const {
    std::map<std::uint32_t, std::vector<std::size_t>> joins;  // of each work
    for (const std::size_t join : parts.joins) joins[parts.works[pairs[join].a]].push_back(join);
    std::vector<const std::vector<std::size_t>*> order;
    for (const auto& [work, own] : joins) order.push_back(&own);
    std::ranges::stable_sort(order, std::greater(), [](const auto* own) { return own->size(); });

    std::vector<Work> works;
    std::size_t recordings = 0;
    for (const auto* own : order) {
      std::map<std::pair<std::uint32_t, std::uint32_t>, std::size_t>
          places;  // by recording and track
      const auto place = [&](std::uint32_t track) -> std::size_t& {
        return places[{parts.recordings[track], track}];
      };
      for (const std::size_t join : *own) place(pairs[join].a) = place(pairs[join].b) = 0;
      Work& work = works.emplace_back();
      for (auto& [member, index] : places) {
        const auto [recording, track] = member;
        const TrackLabels::Label label = labels_[rows_[track]];
        index = work.tracks.size();
        work.tracks.push_back({std::string(label.id), std::string(label.title),
                               std::string(label.artist),
                               track == recording ? ++recordings : recordings});
      }
      for (const std::size_t join : *own)
        work.links.push_back({place(pairs[join].a), place(pairs[join].b), pairs[join].alignment});
    }
    return works;
  }

  const Store& store_;
  const Model& model_;
  const Runtime& runtime_;
  Keys ascending_;
  TrackLabels labels_;
  std::vector<std::uint32_t> rows_;  // of `ascending_`, for each track
  Keys keys_;                        // of each track
  std::size_t depth_;
  Backgrounds backgrounds_;
};

}  // namespace

Cliques Grouping::cliques() const {
  Cliques all;
  for (const Work& work : works) {
    Names& ids = all.emplace_back();
    for (const Version& track : work.tracks) ids.push_back(track.id);
  }
  return all;
}

Grouping group(const Catalog& catalog, const Model& model, const GroupOptions& options,
               const Runtime& runtime) {
  if (!model.recipe().network)
    fail<UsageError>("grouping needs a network, such as the default model, and '{}' is none",
                     model.name());
  if (options.rerank == 0)
    fail<UsageError>("grouping aligns, but rerank is 0; set it to a number of tracks, or all");
  if (options.only) find_listed(catalog.store(), *options.only, "tracks of --only", runtime);
  return Grouper(catalog.store(), model, options, runtime).run();
}

}  // namespace coverseek
