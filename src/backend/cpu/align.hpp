#pragma once

#include "backend/alignment.hpp"
#include "backend/cpu/grid.hpp"

namespace coverseek::cpu {

/// A job's sequence `a`, laid out for SIMD. One query meets many candidates, so this is done once.
struct Columns {
  explicit Columns(Sequence a);

  std::size_t beats;
  Grid<std::int16_t> words;  ///< one row, as [vector][pair of pitch classes][lane]
};

/// Runs alignments, one at a time, and keeps the memory that they need.
class Aligner {
 public:
  /// The result of a job. `beats` are those of its section `b`, at their own tempo.
  std::int16_t operator()(const Columns& a, Sequence beats, const AlignmentJob& job);

 private:
  std::vector<Harmony> rows_;
  Grid<std::int16_t> table_;
};

}  // namespace coverseek::cpu
