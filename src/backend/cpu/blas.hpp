#pragma once

// Training's float64 algebra, on OpenBLAS. The library is loaded at first use, because that would
// slow the start of every search. It runs on our workers and not on its own threads, which spin
// while they wait and take many times as long on a busy machine.

#include <string>

#include "backend/backend.hpp"
#include "base/workers.hpp"

namespace coverseek::cpu {

/// Adds rowsᵀ·rows to `sum`: to its upper triangle, and to some of the rest.
void add_outer_products(MatrixView<const double> rows, Matrix<double>& sum, const Workers& workers);

enum class Side : std::uint8_t { plain, transposed };

/// a·b, or a·bᵀ.
Matrix<double> product(const Matrix<double>& a, const Matrix<double>& b, Side side,
                       const Workers& workers);

/// Replaces the rows with orthonormal ones that span them.
void orthonormalize(Matrix<double>& rows);

/// `Backend::eigenpairs` by LAPACK, in time that is cubic however few are wanted.
Eigenpairs direct_eigenpairs(Matrix<double> a, Matrix<double> b, std::size_t count);

}  // namespace coverseek::cpu
