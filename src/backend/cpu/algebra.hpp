#pragma once

// Training's float64 algebra: Eigen, over OpenBLAS. It is a module of its own, which is loaded at
// first use, because loading OpenBLAS would slow the start of every search.

#include <string>

#include "backend/backend.hpp"
#include "base/workers.hpp"

namespace coverseek::cpu {

struct Algebra {
  /// As `Points::scatter`.
  Matrix<double> (*scatter)(MatrixView<const float> points, std::span<const std::uint32_t> labels,
                            MatrixView<const float> means, const Workers& workers);
  /// As `Backend::eigenpairs`.
  Eigenpairs (*eigenpairs)(Matrix<double> a, Matrix<double> b, std::size_t count,
                           const Workers& workers);
  std::string (*description)();
};

/// Loads the module, or throws.
const Algebra& algebra();

}  // namespace coverseek::cpu

/// The one symbol that the module exports.
extern "C" __attribute__((visibility("default"))) const coverseek::cpu::Algebra*
coverseek_algebra();
