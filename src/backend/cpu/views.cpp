#include "backend/cpu/views.hpp"

#define HWY_TARGET_INCLUDE "backend/cpu/views.cpp"
#include "backend/cpu/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace coverseek::cpu::HWY_NAMESPACE {

/// Copies a signature as int16, and returns its squared length. The compiler vectorizes this.
int widen(const std::int8_t* HWY_RESTRICT signature, std::int16_t* HWY_RESTRICT wide) {
  std::copy_n(signature, network_dimensions, wide);
  int square = 0;
  for (std::size_t i = 0; i < network_dimensions; ++i) square += wide[i] * wide[i];
  return square;
}

}  // namespace coverseek::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace coverseek::cpu {

HWY_EXPORT(widen);

SectionViews::SectionViews(std::span<const Signature, tempo_count> signatures)
    : panels(view_count, network_dimensions) {
  for (unsigned tempo = 0; tempo < tempo_count; ++tempo) {
    std::int16_t twice[2 * network_dimensions];
    for (std::int16_t* half : {twice, twice + network_dimensions})
      squares[tempo] = HWY_DYNAMIC_DISPATCH(widen)(signatures[tempo].data(), half);
    for (std::size_t key = 0; key < pitch_classes; ++key)
      panels.set(tempo * pitch_classes + key, twice + network_dimensions - key * key_dimensions);
  }
}

void SignatureBlock::load(const TrackSections& tracks, std::span<const SectionId> sections) {
  values_.reshape(sections.size(), network_dimensions);
  squares_.resize(sections.size());
  for (std::size_t i = 0; i < sections.size(); ++i)
    squares_[i] = HWY_DYNAMIC_DISPATCH(widen)(tracks.signature(sections[i]).data(), values_[i]);
}

}  // namespace coverseek::cpu
#endif
