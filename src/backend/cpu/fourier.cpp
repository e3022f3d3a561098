#include <numbers>

#include "backend/cpu/embedding.hpp"
#include "backend/spectrum.hpp"

#define HWY_TARGET_INCLUDE "backend/cpu/fourier.cpp"
#include "backend/cpu/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace coverseek::cpu::HWY_NAMESPACE {

/// The 2D Fourier transform of the last `window` beats, updated one beat at a time.
class SlidingSums {
 public:
  explicit SlidingSums(const Fourier& fourier)
      : fourier_(fourier), sums_(2 * pitch_frequencies, fourier.window), beats_(fourier.window) {}

  /// Adds `beat` and removes the oldest beat. Unless `out` is null, it writes the new magnitudes
  /// there, and may overwrite up to one SIMD vector past their end.
  void slide(const Beat& beat, float* out) {
    const std::size_t window = fourier_.window;
    const PitchSpectrum entering = pitch_spectrum(beat.data(), fourier_.powers.data());
    PitchSpectrum& leaving = beats_[phase_];
    silent_beats_ = entering.real[0] == 0 ? silent_beats_ + 1 : 0;
    if (silent_beats_ >= window) {  // a silent window must be 0, without rounding errors
      std::fill_n(sums_[0], sums_.rows() * sums_.stride(), 0.0F);
      leaving = entering;
    }

    const float* cosines = fourier_.cosines[phase_];
    const float* sines = fourier_.sines[phase_];
    for (std::size_t p = 0; p < pitch_frequencies; ++p) {
      const auto change_real = hn::Set(floats, entering.real[p] - leaving.real[p]);
      const auto change_imaginary = hn::Set(floats, entering.imaginary[p] - leaving.imaginary[p]);
      float* reals = sums_[2 * p];
      float* imaginaries = sums_[2 * p + 1];
      const std::size_t first = first_coefficient(window, p);
      const std::size_t count = time_frequencies(window, p);
      for (std::size_t t = 0; t < count; t += lanes) {
        const auto cosine = hn::Load(floats, cosines + t);
        const auto sine = hn::Load(floats, sines + t);
        const auto real = hn::MulAdd(
            change_real, cosine, hn::MulAdd(change_imaginary, sine, hn::Load(floats, reals + t)));
        const auto imaginary =
            hn::MulAdd(change_imaginary, cosine,
                       hn::NegMulAdd(change_real, sine, hn::Load(floats, imaginaries + t)));
        hn::Store(real, floats, reals + t);
        hn::Store(imaginary, floats, imaginaries + t);
        if (out == nullptr) continue;
        const auto squared = hn::MulAdd(real, real, hn::Mul(imaginary, imaginary));
        hn::StoreU(hn::Sqrt(squared), floats, out + first + t);
      }
    }
    leaving = entering;
    phase_ = phase_ + 1 == window ? 0 : phase_ + 1;
  }

 private:
  const Fourier& fourier_;
  Grid<float> sums_;                  // real and imaginary parts, for each pitch frequency
  std::vector<PitchSpectrum> beats_;  // the window, as a ring
  std::size_t phase_ = 0;
  std::size_t silent_beats_ = 0;
};

void slide_over(const Fourier& fourier, Chroma chroma, Grid<float>& magnitudes) {
  const std::size_t windows = (chroma.size() - fourier.window) / fourier.hop + 1;
  const std::size_t coefficients = coefficient_count(fourier.window);
  magnitudes.reshape(windows + 1, coefficients);  // reserves room for `slide` to overrun
  magnitudes.reshape(windows, coefficients);

  SlidingSums sums(fourier);
  std::size_t beat = 0;
  for (std::size_t w = 0; w < windows; ++w) {
    while (beat + 1 < w * fourier.hop + fourier.window) sums.slide(chroma[beat++], nullptr);
    sums.slide(chroma[beat++], magnitudes[w]);
    std::fill(magnitudes[w] + coefficients, magnitudes[w + 1], 0.0F);
  }
}

}  // namespace coverseek::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace coverseek::cpu {

Fourier::Fourier(const Plan& plan)
    : window(plan.window),
      hop(plan.hop),
      powers(power_table(plan.power)),
      cosines(window, window),
      sines(window, window) {
  const double step = 2 * std::numbers::pi / static_cast<double>(window);
  for (std::size_t n = 0; n < window; ++n) {
    for (std::size_t t = 0; t < window; ++t) {
      const double angle = step * static_cast<double>(n * t % window);
      cosines[n][t] = static_cast<float>(std::cos(angle));
      sines[n][t] = static_cast<float>(std::sin(angle));
    }
  }
}

HWY_EXPORT(slide_over);

void fourier_magnitudes(const Fourier& fourier, Chroma chroma, Grid<float>& magnitudes) {
  HWY_DYNAMIC_DISPATCH(slide_over)(fourier, chroma, magnitudes);
}

}  // namespace coverseek::cpu
#endif
