#include "backend/devices.hpp"

#include <fmt/format.h>
#include <hwy/targets.h>

#include <cstdlib>

#include "backend/cpu/algebra.hpp"
#include "backend/cpu/multiply.hpp"
#include "backend/cpu/parts.hpp"
#include "base/fail.hpp"
#include "base/install.hpp"

namespace coverseek {
namespace {

/// For each worker: the activations of 2,048 windows and as many atoms.
constexpr std::size_t default_memory = std::size_t{16} << 20;

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(cpu::Resources resources) : resources_(resources) {}

  [[nodiscard]] std::string name() const override { return "cpu"; }

  [[nodiscard]] std::string description() const override {
    return fmt::format("{} threads, {}", resources_.workers.size(), cpu::simd_target());
  }

  std::unique_ptr<Embedder> embedder(const Plan& plan) override {
    return cpu::make_embedder(plan, resources_);
  }

  std::unique_ptr<Chain> chain(std::span<const Step> steps) override {
    return cpu::make_chain(steps, resources_);
  }

  std::unique_ptr<VectorIndex> index(Rows rows, Metric metric) override {
    return cpu::make_index(rows, metric, resources_);
  }

  std::unique_ptr<Aligner> aligner() override { return cpu::make_aligner(resources_); }
  std::unique_ptr<Points> points(MatrixView<const float> points) override {
    return cpu::make_points(points, resources_);
  }

  Eigenpairs eigenpairs(Matrix<double> a, Matrix<double> b, std::size_t count) override {
    return cpu::algebra().eigenpairs(std::move(a), std::move(b), count, resources_.workers);
  }

 private:
  cpu::Resources resources_;
};

}  // namespace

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
  return std::make_unique<CpuBackend>(
      cpu::Resources{workers, memory > 0 ? memory : default_memory});
}

}  // namespace coverseek
