#include <numeric>
#include <ranges>

#include "backend/cpu/align.hpp"
#include "backend/cpu/backend.hpp"
#include "backend/cpu/views.hpp"

namespace coverseek::cpu {
namespace {

/// The k-th lowest of `standings`, for k from 1.
Standing kth_lowest(std::span<const Standing> standings, std::size_t k) {
  // Counting the values by their first 16 bits leaves few that have to be put in order.
  constexpr int shift = 16;
  std::vector<Standing> rest;
  if (standings.size() > std::size_t{1} << shift) {
    std::vector<std::uint32_t> counts(1 << (32 - shift));
    for (const Standing standing : standings) ++counts[standing >> shift];
    Standing bin = 0;
    for (; counts[bin] < k; ++bin) k -= counts[bin];
    std::ranges::copy_if(standings, std::back_inserter(rest),
                         [&](Standing standing) { return standing >> shift == bin; });
  } else {
    rest.assign(standings.begin(), standings.end());
  }
  std::ranges::nth_element(rest, rest.begin() + static_cast<std::ptrdiff_t>(k - 1));
  return rest[k - 1];
}

/// The tracks that stand no lower than the k-th.
std::vector<std::uint32_t> first_tracks(std::span<const Standing> standings, std::size_t k) {
  std::vector<std::uint32_t> tracks;
  if (k == 0) return tracks;
  const Standing limit = kth_lowest(standings, k);
  for (std::uint32_t track = 0; track < standings.size(); ++track) {
    if (standings[track] <= limit) tracks.push_back(track);
  }
  return tracks;
}

/// Sets the place of each of `some` among all `standings`.
void find_places(std::span<const Standing> standings, std::span<Ranked> some) {
  if (some.empty()) return;
  std::vector<Standing> limits(some.size());
  std::ranges::transform(some, limits.begin(), &Ranked::standing);
  std::ranges::sort(limits);
  const auto first_limit = [&](Standing standing) {
    return std::ranges::lower_bound(limits, standing) - limits.begin();
  };
  std::vector<std::uint32_t> counts(limits.size());
  for (const Standing standing : standings) {
    if (standing <= limits.back()) ++counts[first_limit(standing)];
  }
  std::partial_sum(counts.begin(), counts.end(), counts.begin());
  for (Ranked& track : some) track.place = counts[first_limit(track.standing)];
}

class CpuSequenceIndex final : public SequenceIndex {
 public:
  CpuSequenceIndex(TrackSections tracks, const Workers& workers)
      : tracks_(tracks), workers_(workers), scratch_(workers.size()) {}

  Ranking rank(const QuerySections& query, const RankRequest& request) override {
    const std::vector<SectionViews> sections = views_of(query);
    const std::size_t first = request.later_only ? request.self + 1 : 0;
    scan(sections, first);
    standings_.resize(tracks_.size());
    const auto later = std::fill_n(standings_.begin(), first, left_out);
    std::ranges::transform(std::span(distances_).subspan(first), later, unaligned_standing);
    if (request.self != no_track) standings_[request.self] = left_out;

    const std::vector<std::uint32_t> nearest = first_tracks(standings_, request.depth);
    const std::vector<Outcome> outcomes = align(query, sections, nearest);
    for (std::size_t i = 0; const std::uint32_t track : nearest)
      standings_[track] =
          aligned_standing(distances_[track], outcomes[i++], tracks_.sections(track));

    const auto report = [&](std::span<const std::uint32_t> tracks) {
      std::vector<Ranked> found;
      for (const std::uint32_t track : tracks) {
        Ranked& own = found.emplace_back(Ranked{track, standings_[track], distances_[track]});
        if (own.standing < first_unaligned)
          own.best = outcomes[std::ranges::lower_bound(nearest, track) - nearest.begin()];
      }
      find_places(standings_, found);
      return found;
    };
    Ranking ranking{nearest.size(), report(first_tracks(standings_, request.k)),
                    report(request.watched)};
    std::ranges::stable_sort(ranking.first, {}, &Ranked::standing);
    return ranking;
  }

  std::vector<Outcome> align(const QuerySections& query,
                             std::span<const std::uint32_t> tracks) override {
    return align(query, views_of(query), tracks);
  }

 private:
  struct Scratch {
    SignatureBlock block;
    Aligner aligner;
  };

  static std::vector<SectionViews> views_of(const QuerySections& query) {
    std::vector<SectionViews> sections;
    for (std::size_t a = 0; a < query.size(); ++a)
      sections.emplace_back(
          std::span(query.signatures).subspan(a * tempo_count).first<tempo_count>());
    return sections;
  }

  /// Sets `distances_`, from track `from` on.
  void scan(std::span<const SectionViews> query, std::size_t from) {
    constexpr std::size_t block_sections = SignatureBlock::capacity;
    constexpr std::size_t task_tracks = 32 * block_sections;
    distances_.assign(tracks_.size(), INFINITY);
    // A query with more sections gets fewer tracks in a task, so that the task takes no longer.
    const std::size_t task = std::max(task_tracks / query.size(), block_sections);
    workers_.for_each(
        divide_up(tracks_.size() - from, task), [&](std::size_t index, std::size_t worker) {
          SignatureBlock& block = scratch_[worker].block;
          const std::vector<SectionId> ids = tracks_.sections_of(std::views::iota(
              from + index * task, std::min(from + (index + 1) * task, tracks_.size())));
          for (std::size_t first = 0; first < ids.size(); first += block_sections) {
            const auto some =
                std::span(ids).subspan(first, std::min(block_sections, ids.size() - first));
            block.load(tracks_, some);
            // The next block comes from memory while this one is multiplied.
            for (std::size_t next = first + block_sections;
                 next < std::min(first + 2 * block_sections, ids.size()); ++next) {
              for (std::size_t at = 0; at < sizeof(Signature); at += 64)
                __builtin_prefetch(&tracks_.signature(ids[next])[at], 0, 2);
            }
            for (const SectionViews& section : query) {
              block.meet(section);
              const auto found = block.least_distances();
              for (std::size_t i = 0; i < some.size(); ++i)
                distances_[some[i].track] = std::min(distances_[some[i].track], found[i]);
            }
          }
        });
  }

  std::vector<Outcome> align(const QuerySections& query, std::span<const SectionViews> sections,
                             std::span<const std::uint32_t> tracks) {
    if (query.records.empty()) return std::vector<Outcome>(tracks.size());
    std::vector<LaidOut> sequences(2 * query.size());  // for each `AlignmentJob::a`
    for (std::size_t a = 0; a < sequences.size(); ++a)
      sequences[a].assign(query.record(a / 2).beats(), a % 2);

    const std::vector<SectionId> ids = tracks_.sections_of(tracks);
    std::vector<Outcome> outcomes(ids.size());
    // Full blocks, unless that leaves too few tasks to keep the workers busy.
    const std::size_t task =
        std::clamp<std::size_t>(ids.size() / (16 * workers_.size()), 1, SignatureBlock::capacity);
    workers_.for_each(divide_up(ids.size(), task), [&](std::size_t index, std::size_t worker) {
      Scratch& scratch = scratch_[worker];
      const std::size_t first = index * task, count = std::min(task, ids.size() - first);
      scratch.block.load(tracks_, std::span(ids).subspan(first, count));
      for (std::uint32_t a = 0; a < sections.size(); ++a) {
        const SectionHeader& header = query.record(a).header();
        scratch.block.meet(sections[a]);
        for (std::size_t i = 0; i < count; ++i) {
          const ViewProducts pair = scratch.block.products(i);
          const Record b = tracks_.record(ids[first + i]);
          Outcome& best = outcomes[first + i];
          for_nearest_views(pair, views_to_align(header, b.header()), [&](unsigned view) {
            const Hypothesis hypothesis{a, ids[first + i].section, view};
            const auto [job, unit_strength] = prepare_job(header, b.header(), hypothesis);
            const float result = scratch.aligner(sequences[job.a], b.beats(), job);
            best.packed =
                std::max(best.packed, Outcome::of(hypothesis, unit_strength * result).packed);
          });
        }
      }
    });

    std::vector<Outcome> strongest;
    for (std::size_t i = 0; const std::uint32_t track : tracks) {
      Outcome& best = strongest.emplace_back();
      for (; i < ids.size() && ids[i].track == track; ++i)
        best.packed = std::max(best.packed, outcomes[i].packed);
    }
    return strongest;
  }

  TrackSections tracks_;
  const Workers& workers_;
  std::vector<Scratch> scratch_;  // for each worker
  // For each track, of the current query.
  std::vector<float> distances_;
  std::vector<Standing> standings_;
};

}  // namespace

std::unique_ptr<SequenceIndex> CpuBackend::sequence_index(TrackSections tracks) {
  return std::make_unique<CpuSequenceIndex>(tracks, workers);
}

}  // namespace coverseek::cpu
