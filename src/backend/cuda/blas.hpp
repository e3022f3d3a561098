#pragma once

#include <cublas_v2.h>

#include "kernels/stream.hpp"

namespace coverseek::gpu {

/// cuBLAS on row-major matrices, none of them empty.
class Blas {
 public:
  explicit Blas(const Stream& stream);

  /// products[i][j] = a[i] · b[j], in true float32.
  void row_products(DeviceMatrix<const float> a, DeviceMatrix<const float> b,
                    DeviceMatrix<float> products) const;

  /// products[i][j] = factor · a[i] · b[j], summed in float32 on tensor cores.
  void row_products(DeviceMatrix<const __half> a, DeviceMatrix<const __half> b, float factor,
                    DeviceMatrix<__half> products) const;

  /// Adds r·rᵀ for each row r to the upper triangle of `sum`.
  void add_outer_products(DeviceMatrix<const double> rows, DeviceMatrix<double> sum) const;

 private:
  Owned<cublasHandle_t, cublasDestroy> handle_;
};

}  // namespace coverseek::gpu
