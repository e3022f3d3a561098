#include "backend/cuda/solver.hpp"

#include <algorithm>

#include "base/fail.hpp"

namespace coverseek::gpu {
namespace {

void check_solver(cusolverStatus_t status, std::string_view action) {
  if (status == CUSOLVER_STATUS_ALLOC_FAILED)
    fail<GpuError>("cuSOLVER failed to {}: out of memory", action);
  if (status != CUSOLVER_STATUS_SUCCESS) {
    fail<GpuError>("cuSOLVER failed to {}: error {}", action, int{status});
  }
}

}  // namespace

Solver::Solver(const Device& device) : device_(device) {
  cusolverDnHandle_t handle = nullptr;
  check_solver(cusolverDnCreate(&handle), "start");
  handle_.reset(handle);
  check_solver(cusolverDnSetStream(handle, device.stream().get()), "take a stream");
}

Eigenpairs Solver::eigenpairs(MatrixView<const double> a, MatrixView<const double> b,
                              std::size_t count) const {
  Eigenpairs pairs{std::vector<double>(count), Matrix<double>(count, a.rows())};
  if (count == 0) return pairs;

  DeviceBuffer<double> a_buffer;
  DeviceBuffer<double> b_buffer;
  DeviceBuffer<double> values_buffer;
  const auto vectors = device_.upload(a, a_buffer);
  const auto values = values_buffer.span(a.rows());
  solve(vectors, device_.upload(b, b_buffer), count, values);
  device_.download(values.slice(0, count), std::span(pairs.values));
  device_.download(vectors.slice(0, count).values(), pairs.vectors.values());

  std::ranges::reverse(pairs.values);
  for (std::size_t row = 0; row < count / 2; ++row) {
    std::ranges::swap_ranges(pairs.vectors[row], pairs.vectors[count - 1 - row]);
  }
  return pairs;
}

void Solver::solve(DeviceMatrix<double> a, DeviceMatrix<double> b, std::size_t count,
                   DeviceSpan<double> values) const {
  constexpr auto type = CUSOLVER_EIG_TYPE_1;  // a·v = λ·b·v
  constexpr auto job = CUSOLVER_EIG_MODE_VECTOR;
  constexpr auto range = CUSOLVER_EIG_RANGE_I;
  constexpr auto triangle = CUBLAS_FILL_MODE_LOWER;
  const int n = to_int(a.rows());
  const int first = n - to_int(count) + 1;  // ascending, counted from 1

  DeviceBuffer<double> work;
  DeviceBuffer<int> outcome_buffer;
  const auto outcome = outcome_buffer.span(1);
  int found = 0;
  int work_size = 0;
  if (b.rows() == 0) {
    check_solver(cusolverDnDsyevdx_bufferSize(handle_.get(), job, range, triangle, n, a.data(), n,
                                              0, 0, first, n, &found, values.data(), &work_size),
                 "size an eigenproblem");
    check_solver(cusolverDnDsyevdx(handle_.get(), job, range, triangle, n, a.data(), n, 0, 0, first,
                                   n, &found, values.data(), work.span(work_size).data(), work_size,
                                   outcome.data()),
                 "solve an eigenproblem");
  } else {
    check_solver(cusolverDnDsygvdx_bufferSize(handle_.get(), type, job, range, triangle, n,
                                              a.data(), n, b.data(), n, 0, 0, first, n, &found,
                                              values.data(), &work_size),
                 "size an eigenproblem");
    check_solver(cusolverDnDsygvdx(handle_.get(), type, job, range, triangle, n, a.data(), n,
                                   b.data(), n, 0, 0, first, n, &found, values.data(),
                                   work.span(work_size).data(), work_size, outcome.data()),
                 "solve an eigenproblem");
  }

  int info = 0;
  device_.download(outcome, std::span(&info, 1));
  if (info > n) fail<GpuError>("the second matrix of an eigenproblem is not positive definite");
  if (info != 0 || found != to_int(count)) {
    fail<GpuError>("cuSOLVER found {} of {} eigenvalues (status {})", found, count, info);
  }
}

}  // namespace coverseek::gpu
