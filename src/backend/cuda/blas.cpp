// cuBLAS is column-major, so it sees each matrix transposed.

#include "backend/cuda/blas.hpp"

#include "base/fail.hpp"

namespace coverseek::gpu {
namespace {

void check_blas(cublasStatus_t status, std::string_view action) {
  if (status != CUBLAS_STATUS_SUCCESS) {
    fail<GpuError>("cuBLAS failed to {}: {}", action, cublasGetStatusString(status));
  }
}

}  // namespace

Blas::Blas(const Stream& stream) {
  cublasHandle_t handle = nullptr;
  check_blas(cublasCreate(&handle), "start");
  handle_.reset(handle);
  check_blas(cublasSetStream(handle, stream.get()), "take a stream");
  // The default mode already rules out TF32. This also forbids partial sums in float16.
  check_blas(cublasSetMathMode(handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION),
             "set its precision");
}

void Blas::row_products(DeviceMatrix<const float> a, DeviceMatrix<const float> b,
                        DeviceMatrix<float> products) const {
  const float one = 1;
  const float zero = 0;
  check_blas(
      cublasSgemm(handle_.get(), CUBLAS_OP_T, CUBLAS_OP_N, to_int(b.rows()), to_int(a.rows()),
                  to_int(a.columns()), &one, b.data(), to_int(b.pitch()), a.data(),
                  to_int(a.pitch()), &zero, products.data(), to_int(products.pitch())),
      "multiply matrices");
}

void Blas::row_products(DeviceMatrix<const __half> a, DeviceMatrix<const __half> b, float factor,
                        DeviceMatrix<__half> products) const {
  const float zero = 0;
  check_blas(
      cublasGemmEx(handle_.get(), CUBLAS_OP_T, CUBLAS_OP_N, to_int(b.rows()), to_int(a.rows()),
                   to_int(a.columns()), &factor, b.data(), CUDA_R_16F, to_int(b.pitch()), a.data(),
                   CUDA_R_16F, to_int(a.pitch()), &zero, products.data(), CUDA_R_16F,
                   to_int(products.pitch()), CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT),
      "multiply float16 matrices");
}

void Blas::add_outer_products(DeviceMatrix<const double> rows, DeviceMatrix<double> sum) const {
  const double one = 1;
  check_blas(cublasDsyrk(handle_.get(), CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, to_int(rows.columns()),
                         to_int(rows.rows()), &one, rows.data(), to_int(rows.pitch()), &one,
                         sum.data(), to_int(sum.pitch())),
             "sum outer products");
}

}  // namespace coverseek::gpu
