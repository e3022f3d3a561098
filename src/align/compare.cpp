#include "align/explain.hpp"
#include "align/harmony.hpp"
#include "align/score.hpp"
#include "align/signatures.hpp"
#include "base/fail.hpp"
#include "chroma/beats.hpp"
#include "model/parameters.hpp"

namespace coverseek {
namespace {

/// As a search with the query `a` would, in a catalog that has `b`.
Outcome align_two(Chroma a, Chroma b, const Runtime& runtime) {
  QueryMaker make_queries(Model(), runtime);
  const QuerySections query = make_queries({&a, 1}, {}, true)[0];
  const std::vector<Signature> signatures =
      sign_tracks({&b, 1}, make_queries.embedder()).signatures;
  const std::vector<Harmony> records = records_of(b);
  const Bytes stored[] = {bytes_of(signatures), bytes_of(records)};
  runtime.context().expect_work(pair_work * static_cast<double>(query.size() * signatures.size()));
  return runtime.context().run([&](Backend& device) {
    return device.sequence_index({{stored, 1}, {stored + 1, 1}})->align(query, std::array{0U})[0];
  });
}

}  // namespace

Verdict verdict_on(Chroma a, Chroma b, const Runtime& runtime) {
  const Verdict verdict = explain({a, {}}, {b, {}}, align_two(a, b, runtime), 1).alignment.verdict;
  return verdict == Verdict::possible ? Verdict::none : verdict;
}

Comparison compare(const Track& a, const Track& b, const Runtime& runtime) {
  for (const Track* track : {&a, &b})
    about(track->id, [&] { check_beat_count(track->chroma.size()); });
  const Progress progress(runtime, "aligning", 1);
  const Outcome best = align_two(a.chroma, b.chroma, runtime);
  progress.reach(1);
  if (best == Outcome()) {
    for (const Track* track : {&a, &b}) notice_if_featureless(track->id, track->chroma, runtime);
  }
  return explain({a.chroma, a.times}, {b.chroma, b.times}, best, 1);
}

}  // namespace coverseek
