#pragma once

#include "backend/alignment.hpp"
#include "backend/cpu/grid.hpp"

namespace coverseek::cpu {

/// A sequence, laid out for SIMD. A query meets many candidates, so this is done once for it.
struct LaidOut {
  /// Halves the beats if `halves` is 1. It reuses its memory, and `as_columns` can be left out.
  void assign(Sequence beats, unsigned halves, bool as_columns = true);
  [[nodiscard]] std::size_t size() const { return rows.size() - 1; }

  std::vector<Harmony> rows;   ///< and a spare one, as a row is loaded in 16 bytes
  Grid<std::int16_t> columns;  ///< one row, as [vector][pair of pitch classes][lane]
};

/// Runs alignments, one at a time, and keeps the memory that they need.
class Aligner {
 public:
  /// The result of a job. `beats` are those of its section `b`, at their own tempo, and must not
  /// change while this lives.
  std::int16_t operator()(const LaidOut& a, Sequence beats, const AlignmentJob& job);

 private:
  struct Candidate {
    const Harmony* beats = nullptr;
    bool has_columns = false;
    LaidOut laid_out;
  };

  Candidate latest_[2];  // at each tempo, as a candidate has several jobs
  Grid<std::int16_t> table_;
};

}  // namespace coverseek::cpu
