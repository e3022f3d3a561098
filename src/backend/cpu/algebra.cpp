#define EIGEN_USE_BLAS

#include "backend/cpu/algebra.hpp"

#include <cblas.h>
#include <lapack.h>
#undef I  // a macro of C's complex numbers, which clashes with names in Eigen

#include <Eigen/Cholesky>
#include <Eigen/QR>
#include <optional>

#include "base/eigen.hpp"
#include "base/fail.hpp"
#include "base/random.hpp"

namespace coverseek::cpu {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;
using Columns = Eigen::Ref<const MatrixXd>;

/// OpenBLAS runs on our workers and not on its own threads, which spin while they wait and take
/// many times as long on a busy machine. Work is cut into strips of one width whatever the number
/// of threads, so that the results' bits do not depend on it.
void for_strips(Eigen::Index size, const Workers& workers,
                const std::function<void(Eigen::Index, Eigen::Index)>& body) {
  workers.for_blocks(size, 128, body);
}

/// aᵀ·b.
MatrixXd inner_products(const Columns& a, const Columns& b, const Workers& workers) {
  MatrixXd products(a.cols(), b.cols());
  for_strips(a.cols(), workers, [&](auto first, auto count) {
    products.middleRows(first, count).noalias() = a.middleCols(first, count).transpose() * b;
  });
  return products;
}

Matrix<double> scatter(MatrixView<const float> points, std::span<const std::uint32_t> labels,
                       MatrixView<const float> means, const Workers& workers) {
  constexpr std::size_t block = 1024;
  Matrix<double> result(points.columns(), points.columns());
  auto sum = as_eigen(result).transpose();
  MatrixXd residuals;
  for (std::size_t first = 0; first < points.rows(); first += block) {
    residuals.resize(sum.rows(), std::min(block, points.rows() - first));
    for (Eigen::Index i = 0; i < residuals.cols(); ++i)
      residuals.col(i) = as_eigen(points[first + i]).cast<double>() -
                         as_eigen(means[labels[first + i]]).cast<double>();
    for_strips(sum.cols(), workers, [&](auto column, auto count) {
      const Eigen::Index below = sum.rows() - column;
      sum.block(column, column, below, count).noalias() +=
          residuals.bottomRows(below) * residuals.middleRows(column, count).transpose();
    });
  }
  sum.triangularView<Eigen::StrictlyUpper>() = sum.transpose();
  return result;
}

struct Solution {
  VectorXd values;   ///< largest first
  MatrixXd vectors;  ///< a column for each
};

/// The `count` leading eigenpairs of `a`, which is overwritten. Eigen's own solver cannot leave out
/// the others, and takes many times as long.
Solution solve_directly(Eigen::Ref<MatrixXd> a, int count) {
  const int n = static_cast<int>(a.rows()), first = n - count + 1;
  const int work_size = 128 * n, integer_work_size = 10 * n;
  const double unused = 0;
  VectorXd values(n), work(work_size);
  MatrixXd vectors(n, count);
  Eigen::VectorXi support(2 * count), integer_work(integer_work_size);
  int found = 0, status = 0;
  LAPACK_dsyevr("V", "I", "L", &n, a.data(), &n, &unused, &unused, &first, &n, &unused, &found,
                values.data(), vectors.data(), &n, support.data(), work.data(), &work_size,
                integer_work.data(), &integer_work_size, &status);
  if (status != 0) fail("the eigenvalues did not converge (dsyevr returned {})", status);
  return {values.head(count).reverse(), vectors.rowwise().reverse()};
}

/// Subspace iteration, for a few eigenpairs of a large matrix. Each round shrinks the error by the
/// ratio of the first eigenvalue outside the subspace to the last one wanted. It gives up once it
/// has cost about as much as the direct way.
std::optional<Solution> solve_by_iteration(const Columns& a, int count, const Workers& workers) {
  const Eigen::Index size = 2 * count + 16;
  if (10 * size > a.rows()) return {};
  Random random(0);
  MatrixXd images = MatrixXd::NullaryExpr(a.rows(), size, [&] { return random.between(-1, 1); });
  for (Eigen::Index round = 0; round < 2 * a.rows() / size; ++round) {
    const MatrixXd basis =
        images.householderQr().householderQ() * MatrixXd::Identity(a.rows(), size);
    images = inner_products(a, basis, workers);
    MatrixXd projected = inner_products(basis, images, workers);
    const auto [values, within] = solve_directly(projected, count);
    const MatrixXd vectors = basis * within;
    // Far more precise than float32, in which the vectors will be kept.
    const VectorXd errors = (images * within - vectors * values.asDiagonal()).colwise().norm();
    if ((errors.array() <= 1e-8 * values.array() + 1e-13 * values[0]).all())
      return Solution{values, vectors};
  }
  return {};
}

/// With b = L·Lᵀ, the eigenvalues are those of L⁻¹·a·L⁻ᵀ.
Solution solve_generalized(Eigen::Ref<MatrixXd> a, Eigen::Ref<MatrixXd> b, int count,
                           const Workers& workers) {
  const Eigen::LLT<Eigen::Ref<MatrixXd>> cholesky(b);
  if (cholesky.info() != Eigen::Success) fail("the covariance is not positive definite");
  for (int side = 0; side < 2; ++side) {
    for_strips(a.cols(), workers, [&](auto first, auto width) {
      cholesky.matrixL().solveInPlace(a.middleCols(first, width));
    });
    a.transposeInPlace();
  }
  Solution solution = solve_directly(a, count);
  cholesky.matrixU().solveInPlace(solution.vectors);
  return solution;
}

Eigenpairs eigenpairs(Matrix<double> a, Matrix<double> b, std::size_t count,
                      const Workers& workers) {
  const auto wanted = static_cast<int>(count);
  auto matrix = as_eigen(a).transpose();
  auto solution = b.rows() > 0 ? solve_generalized(matrix, as_eigen(b).transpose(), wanted, workers)
                               : solve_by_iteration(matrix, wanted, workers);
  if (!solution) solution = solve_directly(matrix, wanted);
  return {{solution->values.begin(), solution->values.end()},
          Matrix<double>({solution->vectors.data(), count, a.rows()})};
}

}  // namespace
}  // namespace coverseek::cpu

const coverseek::cpu::Algebra* coverseek_algebra() {
  using namespace coverseek::cpu;
  static const Algebra functions{scatter, eigenpairs,
                                 [] { return std::string(openblas_get_config()); }};
  openblas_set_num_threads(1);
  return &functions;
}
