// The recurrence of backend/alignment.hpp. A row of H depends only on the two rows above it, so
// SIMD lanes compute adjacent columns, which are consecutive beats of b.

#include "backend/alignment.hpp"

#include <algorithm>

#include "backend/cpu/backend.hpp"
#include "backend/cpu/grid.hpp"

#define HWY_TARGET_INCLUDE "backend/cpu/align.cpp"
#include "backend/cpu/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace coverseek::cpu::HWY_NAMESPACE {

// A 16-bit lane holds two pitch classes as bytes, so a beat is six words. x86 multiplies unsigned
// bytes by signed ones, so 128 is added to those of b, and its effect is subtracted from the sum.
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

/// Returns the largest H. If `table` is not null, it receives every H.
std::int16_t sweep(Sequence a, Sequence b, const AlignmentJob& job, Grid<std::int16_t>& scratch,
                   Matrix<std::int16_t>* table) {
  // b is padded in front with silent beats, to whole vectors. H is 0 there.
  const std::size_t width = round_up(b.size(), short_lanes);
  const std::size_t silence = width - b.size();
  // `scratch` holds the last `ring` rows of products, two rows of runs, three of H, and then b.
  constexpr std::size_t ring = run_beats + 1;
  scratch.reshape(ring + 2 + 3 + words, row_padding + width);
  std::fill(scratch[0], scratch[ring + 2 + 3], 0);
  const auto products = [&](std::size_t i) { return scratch[i % ring] + row_padding; };
  const auto runs = [&](std::size_t i) { return scratch[ring + i % 2] + row_padding; };
  const auto totals = [&](std::size_t i) { return scratch[ring + 2 + i % 3] + row_padding; };

  std::int16_t* const columns = scratch[ring + 2 + 3];  // b, as [vector][word][lane]
  for (std::size_t j = 0; j < width; ++j) {
    const Harmony beat = j < silence ? Harmony{} : b[j - silence];
    for (std::size_t w = 0; w < words; ++w) {
      columns[(j / short_lanes * words + w) * short_lanes + j % short_lanes] =
          word_of(beat[2 * w] + raise, beat[2 * w + 1] + raise);
    }
  }

  const auto bar = hn::Set(shorts, job.bar);
  const auto penalty = hn::Set(shorts, job.penalty);
  auto best = hn::Zero(shorts);
  for (std::size_t i = 0; i < a.size(); ++i) {
    std::int8_t twice[2 * pitch_classes];
    std::ranges::copy(a[i], std::ranges::copy(a[i], twice).out);
    const std::int8_t* turned = twice + pitch_classes - job.key;
    Shorts bins[words];
    auto excess = hn::Zero(shorts);
    for (std::size_t w = 0; w < words; ++w) {
      bins[w] = hn::Set(shorts, word_of(turned[2 * w], turned[2 * w + 1]));
      excess = hn::Sub(excess, multiply_bytes(hn::Set(shorts, word_of(raise, raise)), bins[w]));
    }

    std::int16_t* const entering = products(i);
    const std::int16_t* const leaving = products(i + 1) - run_beats;
    std::int16_t* const run_row = runs(i);
    const std::int16_t* const last_runs = runs(i + 1) - 1;
    std::int16_t* const row = totals(i);
    const std::int16_t* const above = totals(i + 2);
    const std::int16_t* const two_above = totals(i + 1);
    for (std::size_t j = 0; j < width; j += short_lanes) {
      auto product = excess;  // partial sums may wrap around, but the total fits
      for (std::size_t w = 0; w < words; ++w) {
        const auto raised = hn::Load(shorts, columns + j * words + w * short_lanes);
        product = hn::Add(product, multiply_bytes(raised, bins[w]));
      }
      const auto run = hn::Add(
          hn::Sub(hn::LoadU(shorts, last_runs + j), hn::LoadU(shorts, leaving + j)), product);
      const auto gain = hn::ShiftRight<gain_shift>(hn::SaturatedSub(run, bar));
      const auto aside =
          hn::Max(hn::LoadU(shorts, above + j - 2), hn::LoadU(shorts, two_above + j - 1));
      const auto step = hn::Max(hn::LoadU(shorts, above + j - 1), hn::Sub(aside, penalty));
      const auto total = hn::Max(hn::SaturatedAdd(step, gain), hn::Zero(shorts));
      hn::Store(product, shorts, entering + j);
      hn::Store(run, shorts, run_row + j);
      hn::Store(total, shorts, row + j);
      best = hn::Max(best, total);
    }
    if (table != nullptr) std::copy_n(row + silence, b.size(), (*table)[i].begin());
  }
  return hn::GetLane(hn::MaxOfLanes(shorts, best));
}

}  // namespace coverseek::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace coverseek::cpu {
namespace {

HWY_EXPORT(sweep);

class CpuAligner final : public Aligner {
 public:
  explicit CpuAligner(const Workers& workers) : workers_(workers), scratch_(workers.size()) {}

  std::vector<std::int16_t> align(std::span<const Sequence> sequences,
                                  std::span<const AlignmentJob> jobs) override {
    std::vector<std::int16_t> results(jobs.size());
    workers_.for_each(jobs.size(), [&](std::size_t i, std::size_t worker) {
      results[i] = HWY_DYNAMIC_DISPATCH(sweep)(sequences[jobs[i].a], sequences[jobs[i].b], jobs[i],
                                               scratch_[worker], nullptr);
    });
    return results;
  }

 private:
  const Workers& workers_;
  std::vector<Grid<std::int16_t>> scratch_;  // for each worker
};

}  // namespace

std::unique_ptr<Aligner> CpuBackend::aligner() { return std::make_unique<CpuAligner>(workers); }

}  // namespace coverseek::cpu

coverseek::Matrix<std::int16_t> coverseek::alignment_table(Sequence a, Sequence b,
                                                           const AlignmentJob& job) {
  using namespace cpu;
  Matrix<std::int16_t> table(a.size(), b.size());
  Grid<std::int16_t> scratch;
  HWY_DYNAMIC_DISPATCH(sweep)(a, b, job, scratch, &table);
  return table;
}
#endif
