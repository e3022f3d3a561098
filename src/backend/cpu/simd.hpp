// The start of a file of SIMD kernels. The file names itself in HWY_TARGET_INCLUDE and includes
// this header last. Highway then compiles the file once for each instruction set, each time in
// another HWY_NAMESPACE, which is why this header has no include guard.

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace coverseek::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> floats;
constexpr hn::ScalableTag<std::int32_t> ints;
constexpr hn::ScalableTag<std::int16_t> shorts;
using Floats = hn::Vec<decltype(floats)>;
using Ints = hn::Vec<decltype(ints)>;
using Shorts = hn::Vec<decltype(shorts)>;
constexpr std::size_t lanes = hn::MaxLanes(floats);
constexpr std::size_t short_lanes = hn::MaxLanes(shorts);

/// Adds the products of each two neighbouring int16 to their int32 of `sum`.
HWY_INLINE Ints accumulate(Shorts a, Shorts b, Ints sum) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL
  // Highway 1.0 checks that this target has VNNI, but neither uses it nor enables its intrinsics.
  asm("vpdpwssd %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
  return sum;
#elif HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  // Given intrinsics, GCC starts all the products before any addition, and spills the sums.
  Ints product;
  asm("vpmaddwd %3, %2, %1\n\tvpaddd %1, %0, %0"
      : "+v"(sum.raw), "=&v"(product.raw)
      : "v"(a.raw), "v"(b.raw));
  return sum;
#else
  auto odd = hn::Zero(ints);
  const auto even = hn::ReorderWidenMulAccumulate(ints, a, b, hn::Zero(ints), odd);
  return hn::Add(sum, hn::RearrangeToOddPlusEven(even, odd));
#endif
}

}  // namespace coverseek::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
