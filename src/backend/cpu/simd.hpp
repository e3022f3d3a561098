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

}  // namespace coverseek::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
