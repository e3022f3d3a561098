#include "backend/devices.hpp"

#include <fmt/format.h>
#include <hwy/targets.h>

#include <cstdlib>

#include "backend/cpu/algebra.hpp"
#include "backend/cpu/backend.hpp"
#include "backend/cpu/multiply.hpp"
#include "base/fail.hpp"
#include "base/install.hpp"

namespace coverseek {

std::string cpu::CpuBackend::description() const {
  return fmt::format("{} threads, {}", workers.size(), simd_target());
}

Eigenpairs cpu::CpuBackend::eigenpairs(Matrix<double> a, Matrix<double> b, std::size_t count) {
  return algebra().eigenpairs(std::move(a), std::move(b), count, workers);
}

const cpu::Algebra& cpu::algebra() {
  static const Algebra* const loaded = [] {
#if HWY_ARCH_X86
    // On a processor that is newer than itself, OpenBLAS would pick its oldest and slowest kernels.
    const std::int64_t targets = hwy::SupportedTargets();
    if ((targets & HWY_AVX2) != 0)
      setenv("OPENBLAS_CORETYPE", (targets & HWY_AVX3) != 0 ? "SkylakeX" : "Haswell", 0);
#endif
    return about("training on the CPU needs OpenBLAS", [] {
      return reinterpret_cast<decltype(&coverseek_algebra)>(
          load_module("libcoverseek_algebra.so", "coverseek_algebra"));
    })();
  }();
  return *loaded;
}

std::string blas_description() { return cpu::algebra().description(); }

std::unique_ptr<Backend> open_cpu(const Workers& workers, std::size_t memory) {
  constexpr std::size_t usual = std::size_t{16} << 20;  // holds 2,048 windows × 2,048 atoms
  return std::make_unique<cpu::CpuBackend>(workers, memory > 0 ? memory : usual);
}

}  // namespace coverseek
