#pragma once

// From the outcome of an alignment to what a person is told: where, in what key, and the verdict.

#include "align/path.hpp"
#include "coverseek/compare.hpp"

namespace coverseek {

/// Traces the path of the best hypothesis, and gives the verdict for a query that was compared with
/// `candidates` tracks. If the query was only a `window` of `a`, the match may reach beyond that.
Comparison explain(TimedChroma a, TimedChroma b, Outcome best, std::size_t candidates,
                   Chroma window = {});

/// Whether two tracks are copies, covers or neither, with no notes and no progress.
Verdict verdict_on(Chroma a, Chroma b, const Runtime& runtime);

/// Tells the user if a track can only ever score 0.
void notice_if_featureless(std::string_view name, Chroma chroma, const Runtime& runtime);

}  // namespace coverseek
