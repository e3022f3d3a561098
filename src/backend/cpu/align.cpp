// The recurrence of backend/alignment.hpp. It is symmetric, so here the beats of a are the table's
// columns, and those of b its rows. A row depends only on rows above it, and is computed in
// Farrar's striped order: each SIMD lane has a run of adjacent columns, so that the column to the
// left is in the same lane of the vector before. Only a row's first vectors need anything moved
// between lanes.

#include "backend/cpu/align.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#define HWY_TARGET_INCLUDE "backend/cpu/align.cpp"
#include "backend/cpu/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace coverseek::cpu::HWY_NAMESPACE {

// A 16-bit lane holds two pitch classes as bytes, so a beat is six words. x86 multiplies unsigned
// bytes by signed ones, so 128 is added to those of a, and its effect is subtracted from the sum.
constexpr std::size_t words = pitch_classes / 2;
constexpr int raise = 128;

HWY_INLINE std::int16_t word_of(int low, int high) {
  return static_cast<std::int16_t>((low & 0xff) | (high << 8));
}

HWY_INLINE Shorts multiply_bytes(Shorts raised, Shorts bins) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  Shorts sums;  // Highway 1.0 lacks this instruction
  asm("vpmaddubsw %2, %1, %0" : "=v"(sums.raw) : "v"(raised.raw), "v"(bins.raw));
  return sums;
#else
  const auto byte = hn::Set(shorts, 0xff);
  return hn::Add(hn::Mul(hn::And(raised, byte), hn::ShiftRight<8>(hn::ShiftLeft<8>(bins))),
                 hn::Mul(hn::And(hn::ShiftRight<8>(raised), byte), hn::ShiftRight<8>(bins)));
#endif
}

/// Puts a row of `width` values back in the order of its beats. Silent ones padded its front.
HWY_INLINE void unstripe(const std::int16_t* row, std::size_t width,
                         std::span<std::int16_t> beats) {
  std::int16_t padded[longest_sequence];
  const std::size_t vectors = width / short_lanes;
  for (std::size_t vector = 0; vector < vectors; ++vector) {
    HWY_UNROLL(32)
    for (std::size_t lane = 0; lane < short_lanes; ++lane)
      padded[lane * vectors + vector] = row[vector * short_lanes + lane];
  }
  std::copy(padded + width - beats.size(), padded + width, beats.begin());
}

void lay_out(Sequence a, Grid<std::int16_t>& columns) {
  const std::size_t vectors = divide_up(a.size(), short_lanes);
  const std::size_t silence = vectors * short_lanes - a.size();
  columns.reshape(1, vectors * words * short_lanes);
  std::int16_t* const first = columns[0];
  for (std::size_t lane = 0, column = 0; lane < short_lanes; ++lane) {
    for (std::size_t vector = 0; vector < vectors; ++vector, ++column) {
      const Harmony beat = column < silence ? Harmony{} : a[column - silence];
      for (std::size_t w = 0; w < words; ++w)
        first[(vector * words + w) * short_lanes + lane] =
            word_of(beat[2 * w] + raise, beat[2 * w + 1] + raise);
    }
  }
}

/// Returns the largest H. If `table` is not null, it receives every H, as b × a.
std::int16_t sweep(const LaidOut& a, const LaidOut& rows, const AlignmentJob& job,
                   Grid<std::int16_t>& scratch, Matrix<std::int16_t>* table) {
  const Sequence b(rows.rows.data(), rows.size());
  const std::size_t width = round_up(a.size(), short_lanes);
  const std::int16_t* const columns = a.columns[0];
  // `scratch` holds the last `ring` rows of products, a row of runs, and two of H. Before each row
  // is a margin for the columns to the left of each lane's own.
  constexpr std::size_t ring = run_beats + 1;
  constexpr std::size_t margin = (run_beats + 1) * short_lanes;
  scratch.reshape(ring + 3, margin + width);
  std::fill(scratch[0], scratch[ring + 3], 0);
  const std::size_t stride = scratch.stride();
  std::int16_t* const products = scratch[0] + margin;
  std::int16_t* const runs = products + ring * stride;
  std::int16_t *above = runs + stride, *two_above = above + stride;
  std::int16_t *entering = products, *leaving = products + stride;

  // The vector that stands `back` places before a row's first.
  const auto later_lanes = hn::VecFromMask(shorts, hn::Not(hn::FirstN(shorts, 1)));
  const auto before = [&](const std::int16_t* row, std::size_t back) HWY_ATTR {
    return hn::And(hn::LoadU(shorts, row + width - back * short_lanes - 1), later_lanes);
  };

  // Each of these picks two pitch classes of a beat, in the job's key, for every lane.
  const hn::ScalableTag<std::int8_t> bytes;
  Shorts picks[words];
  for (std::size_t w = 0; w < words; ++w) {
    const auto pitch = [&](std::size_t p) {
      return static_cast<int>((p + job.key) % pitch_classes);
    };
    picks[w] = hn::Set(shorts, word_of(pitch(2 * w), pitch(2 * w + 1)));
  }

  const auto bar = hn::Set(shorts, job.bar);
  const auto penalty = hn::Set(shorts, job.penalty);
  auto best = hn::Zero(shorts);
  for (std::size_t i = 0; i < b.size(); ++i) {
    HWY_ALIGN std::int8_t sixteen[16];
    hwy::CopyBytes<16>(reinterpret_cast<const char*>(b.data()) + i * sizeof(Harmony), sixteen);
    const auto beat = hn::BitCast(shorts, hn::LoadDup128(bytes, sixteen));
    Shorts bins[words];
    for (std::size_t w = 0; w < words; ++w) bins[w] = hn::TableLookupBytes(beat, picks[w]);
    const auto excess = hn::Set(
        shorts, static_cast<std::int16_t>(-raise * std::accumulate(b[i].begin(), b[i].end(), 0)));

    HWY_UNROLL(6)
    for (std::size_t back = 1; back <= run_beats; ++back)
      hn::Store(before(leaving, back), shorts, leaving - back * short_lanes);
    // These are of the columns to the left, in the rows above. The new row replaces `two_above`.
    auto last_run = before(runs, 1);
    auto diagonal = before(above, 1);
    auto up_aside = hn::Load(shorts, two_above - short_lanes);
    hn::Store(diagonal, shorts, above - short_lanes);
    auto left_aside = before(above, 2);
    const std::int16_t* const old_products = leaving - run_beats * short_lanes;
    for (std::size_t j = 0; j < width; j += short_lanes) {
      auto product = excess;  // partial sums may wrap around, but the total fits
      for (std::size_t w = 0; w < words; ++w) {
        const auto raised = hn::Load(shorts, columns + j * words + w * short_lanes);
        product = hn::Add(product, multiply_bytes(raised, bins[w]));
      }
      const auto run = hn::Add(hn::Sub(last_run, hn::Load(shorts, old_products + j)), product);
      const auto gain = hn::ShiftRight<gain_shift>(hn::SaturatedSub(run, bar));
      const auto step = hn::Max(diagonal, hn::Sub(hn::Max(left_aside, up_aside), penalty));
      const auto total = hn::Max(hn::SaturatedAdd(step, gain), hn::Zero(shorts));
      best = hn::Max(best, total);
      last_run = hn::Load(shorts, runs + j);
      left_aside = diagonal;
      diagonal = hn::Load(shorts, above + j);
      up_aside = hn::Load(shorts, two_above + j);
      hn::Store(product, shorts, entering + j);
      hn::Store(run, shorts, runs + j);
      hn::Store(total, shorts, two_above + j);
    }
    std::swap(above, two_above);
    entering = std::exchange(leaving, leaving + stride == runs ? products : leaving + stride);
    if (table != nullptr) unstripe(above, width, (*table)[i]);
  }
  return hn::GetLane(hn::MaxOfLanes(shorts, best));
}

}  // namespace coverseek::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace coverseek::cpu {

HWY_EXPORT(lay_out);
HWY_EXPORT(sweep);

/// The same job, for the two sequences in each other's place.
static AlignmentJob turned(AlignmentJob job) {
  job.key = static_cast<std::int32_t>((pitch_classes - job.key) % pitch_classes);
  return job;
}

void LaidOut::assign(Sequence beats, unsigned halves, bool as_columns) {
  if (halves > 0) {
    rows = at_half_tempo(beats);
  } else {
    rows.assign(beats.begin(), beats.end());
  }
  if (as_columns) HWY_DYNAMIC_DISPATCH(lay_out)(rows, columns);
  rows.emplace_back();
}

std::int16_t Aligner::operator()(const LaidOut& a, Sequence beats, const AlignmentJob& job) {
  // Each row has a fixed cost, so the table is transposed if `a` is by far the shorter.
  const bool turns = 3 * a.size() < beats.size() >> job.b % 2;
  Candidate& b = latest_[job.b % 2];
  if (b.beats != beats.data() || (turns && !b.has_columns)) {
    b.laid_out.assign(beats, job.b % 2, turns);
    b.beats = beats.data();
    b.has_columns = turns;
  }
  if (!turns) return HWY_DYNAMIC_DISPATCH(sweep)(a, b.laid_out, job, table_, nullptr);
  return HWY_DYNAMIC_DISPATCH(sweep)(b.laid_out, a, turned(job), table_, nullptr);
}

}  // namespace coverseek::cpu

coverseek::Matrix<std::int16_t> coverseek::alignment_table(Sequence a, Sequence b,
                                                           const AlignmentJob& job) {
  using namespace cpu;
  Matrix<std::int16_t> table(a.size(), b.size());
  Grid<std::int16_t> scratch;
  LaidOut columns, rows;
  columns.assign(b, 0);
  rows.assign(a, 0, false);
  HWY_DYNAMIC_DISPATCH(sweep)(columns, rows, turned(job), scratch, &table);
  return table;
}
#endif
