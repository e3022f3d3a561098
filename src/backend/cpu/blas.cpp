// Fortran sees a row-major matrix transposed, and takes every argument by address, followed by the
// length of each string.

#include "backend/cpu/blas.hpp"

#include <dlfcn.h>
#include <hwy/targets.h>

#include <algorithm>
#include <cstdlib>

#include "backend/devices.hpp"
#include "base/fail.hpp"

namespace coverseek::cpu {
namespace {

using Flag = const char*;
using Int = const int*;
using Real = const double*;
using Length = std::size_t;

constexpr double zero = 0;
constexpr double one = 1;
/// Products are cut into strips of this width whatever the threads, so their bits do not change.
constexpr std::size_t strip = 128;

void* load_openblas() {
#if HWY_ARCH_X86
  // Left to itself, OpenBLAS takes a processor newer than itself for one of 2004.
  const std::int64_t targets = hwy::SupportedTargets();
  if ((targets & HWY_AVX2) != 0) {
    setenv("OPENBLAS_CORETYPE", (targets & HWY_AVX3) != 0 ? "SkylakeX" : "Haswell", 0);
  }
#endif
  void* library = dlopen("libopenblas.so.0", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) fail("training on the CPU needs OpenBLAS: {}", dlerror());
  return library;
}

template <class Function>
Function* find(void* library, const char* name) {
  void* symbol = dlsym(library, name);
  if (symbol == nullptr) fail("this build of OpenBLAS lacks {}", name);
  return reinterpret_cast<Function*>(symbol);
}

template <class Function>
Function* routine(const char* name) {
  static void* const library = [] {
    void* loaded = load_openblas();
    find<void(int)>(loaded, "openblas_set_num_threads")(1);
    return loaded;
  }();
  return find<Function>(library, name);
}

using Gemm = void(Flag, Flag, Int, Int, Int, Real, Real, Int, Real, Int, Real, double*, Int, Length,
                  Length);
using Geqrf = void(Int, Int, double*, Int, double*, double*, Int, int*);
using Orgqr = void(Int, Int, Int, double*, Int, Real, double*, Int, int*);
using Potrf = void(Flag, Int, double*, Int, int*, Length);
using Sygst = void(Int, Flag, Int, double*, Int, Real, Int, int*, Length);
using Syevr = void(Flag, Flag, Flag, Int, double*, Int, Real, Real, Int, Int, Real, int*, double*,
                   double*, Int, int*, double*, Int, int*, Int, int*, Length, Length, Length);
using Trsm = void(Flag, Flag, Flag, Flag, Int, Int, Real, Real, Int, double*, Int, Length, Length,
                  Length, Length);

/// The `count` leading eigenpairs of `a`, smallest first.
Eigenpairs symmetric_eigenpairs(Matrix<double>& a, std::size_t count) {
  const int n = static_cast<int>(a.rows());
  const int first = n - static_cast<int>(count) + 1;
  const int work_size = 128 * n;
  const int integer_work_size = 10 * n;
  Eigenpairs pairs{std::vector<double>(n), Matrix<double>(count, n)};
  std::vector<double> work(work_size);
  std::vector<int> integer_work(integer_work_size);
  std::vector<int> support(2 * count);
  int found = 0;
  int status = 0;
  routine<Syevr>("dsyevr_")("V", "I", "L", &n, a.data(), &n, &zero, &zero, &first, &n, &zero,
                            &found, pairs.values.data(), pairs.vectors.data(), &n, support.data(),
                            work.data(), &work_size, integer_work.data(), &integer_work_size,
                            &status, 1, 1, 1);
  if (status != 0) fail("the eigenvalues did not converge (dsyevr returned {})", status);
  pairs.values.resize(count);
  return pairs;
}

}  // namespace

void add_outer_products(MatrixView<const double> rows, Matrix<double>& sum,
                        const Workers& workers) {
  Gemm* gemm = routine<Gemm>("dgemm_");
  const int size = static_cast<int>(rows.columns());
  const int depth = static_cast<int>(rows.rows());
  workers.for_blocks(size, strip, [&](std::size_t first, std::size_t count) {
    const int width = size - static_cast<int>(first);
    const int height = static_cast<int>(count);
    gemm("N", "T", &width, &height, &depth, &one, rows.data() + first, &size, rows.data() + first,
         &size, &one, &sum[first][first], &size, 1, 1);
  });
}

Matrix<double> product(const Matrix<double>& a, const Matrix<double>& b, Side side,
                       const Workers& workers) {
  Gemm* gemm = routine<Gemm>("dgemm_");
  const bool plain = side == Side::plain;
  Matrix<double> result(a.rows(), plain ? b.columns() : b.rows());
  const int height = static_cast<int>(a.rows());
  const int depth = static_cast<int>(a.columns());
  const int b_stride = static_cast<int>(b.columns());
  const int stride = static_cast<int>(result.columns());
  workers.for_blocks(result.columns(), strip, [&](std::size_t first, std::size_t count) {
    const int width = static_cast<int>(count);
    gemm(plain ? "N" : "T", "N", &width, &height, &depth, &one,
         plain ? &b[0][first] : b[first].data(), &b_stride, a.data(), &depth, &zero,
         &result[0][first], &stride, 1, 1);
  });
  return result;
}

void orthonormalize(Matrix<double>& rows) {
  const int length = static_cast<int>(rows.columns());
  const int count = static_cast<int>(rows.rows());
  const int work_size = 128 * count;
  std::vector<double> factors(count);
  std::vector<double> work(work_size);
  int status = 0;  // these fail only on invalid arguments
  routine<Geqrf>("dgeqrf_")(&length, &count, rows.data(), &length, factors.data(), work.data(),
                            &work_size, &status);
  routine<Orgqr>("dorgqr_")(&length, &count, &count, rows.data(), &length, factors.data(),
                            work.data(), &work_size, &status);
}

Eigenpairs direct_eigenpairs(Matrix<double> a, Matrix<double> b, std::size_t count) {
  const int n = static_cast<int>(a.rows());
  const int columns = static_cast<int>(count);
  if (b.rows() > 0) {  // with b = L·Lᵀ, solve for L⁻¹·a·L⁻ᵀ
    const int form = 1;
    int status = 0;
    routine<Potrf>("dpotrf_")("L", &n, b.data(), &n, &status, 1);
    if (status != 0) fail("the covariance is not positive definite");
    routine<Sygst>("dsygst_")(&form, "L", &n, a.data(), &n, b.data(), &n, &status, 1);
  }
  Eigenpairs pairs = symmetric_eigenpairs(a, count);
  if (b.rows() > 0) {
    routine<Trsm>("dtrsm_")("L", "L", "T", "N", &n, &columns, &one, b.data(), &n,
                            pairs.vectors.data(), &n, 1, 1, 1, 1);
  }
  std::ranges::reverse(pairs.values);
  for (std::size_t i = 0; i < count / 2; ++i) {
    std::ranges::swap_ranges(pairs.vectors[i], pairs.vectors[count - 1 - i]);
  }
  return pairs;
}

}  // namespace coverseek::cpu

std::string coverseek::blas_description() {
  return cpu::routine<const char*()>("openblas_get_config")();
}
