#pragma once

#include <span>

#include "backend/hypotheses.hpp"
#include "coverseek/compare.hpp"

namespace coverseek {

struct TimedChroma {
  Chroma chroma;
  std::span<const float> times;  ///< may be empty
};

/// Traces the path of the best hypothesis, and gives the verdict for a query that was compared with
/// `candidates` tracks.
Comparison explain(TimedChroma a, TimedChroma b, Outcome best, std::size_t candidates);

/// That of `compare`, with no notes and no progress.
Verdict verdict_on(Chroma a, Chroma b, const Runtime& runtime);

/// Tells the user if a track can only ever score 0.
void notice_if_featureless(std::string_view name, Chroma chroma, const Runtime& runtime);

}  // namespace coverseek
