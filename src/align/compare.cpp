#include "align/path.hpp"
#include "backend/context.hpp"
#include "base/fail.hpp"
#include "chroma/beats.hpp"
#include "chroma/front_ends.hpp"

namespace coverseek {
namespace {

BestHypothesis align_two(Chroma a, Chroma b, const Runtime& runtime) {
  Context& context = runtime.context();
  const std::vector<Sections> both = prepare_sections(std::array{a, b}, context.workers());
  context.expect_work(pair_work * static_cast<double>(both[0].size() * both[1].size()));
  const Pair pair{0, 1};
  return align_pairs(both, both, {&pair, 1}, aligner_of(runtime), runtime)[0];
}

}  // namespace

Verdict verdict_on(Chroma a, Chroma b, const Runtime& runtime) {
  return explain({a, {}}, {b, {}}, align_two(a, b, runtime), 1).alignment.verdict;
}

Comparison compare(const Track& a, const Track& b, const Runtime& runtime) {
  if (a.front_end != b.front_end) {
    runtime.notice(fmt::format("A's chroma came from {} and B's from {}; {}", a.front_end,
                               b.front_end, incomparable));
  }
  for (const Track* track : {&a, &b})
    about(track->id, [&] { check_beat_count(track->chroma.size()); });
  const Progress progress(runtime, "aligning", 1);
  const BestHypothesis best = align_two(a.chroma, b.chroma, runtime);
  progress.reach(1);
  if (best.score == 0) {
    for (const Track* track : {&a, &b}) notice_if_featureless(track->id, track->chroma, runtime);
  }
  return explain({a.chroma, a.times}, {b.chroma, b.times}, best, 1);
}

}  // namespace coverseek
