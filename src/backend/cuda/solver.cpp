#include <algorithm>

#include "backend/cuda/backend.hpp"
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

auto start_solver(const Stream& stream) {
  cusolverDnHandle_t handle = nullptr;
  check_solver(cusolverDnCreate(&handle), "start");
  Owned<cusolverDnHandle_t, cusolverDnDestroy> solver(handle);
  check_solver(cusolverDnSetStream(handle, stream.get()), "take a stream");
  return solver;
}

/// Leaves the `count` largest eigenvalues at the start of `values`, ascending, and their vectors
/// in the first rows of `a`. Overwrites `b`.
void solve(const Device& device, cusolverDnHandle_t solver, DeviceMatrix<double> a,
           DeviceMatrix<double> b, std::size_t count, DeviceSpan<double> values) {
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
    check_solver(cusolverDnDsyevdx_bufferSize(solver, job, range, triangle, n, a.data(), n, 0, 0,
                                              first, n, &found, values.data(), &work_size),
                 "size an eigenproblem");
    check_solver(
        cusolverDnDsyevdx(solver, job, range, triangle, n, a.data(), n, 0, 0, first, n, &found,
                          values.data(), work.span(work_size).data(), work_size, outcome.data()),
        "solve an eigenproblem");
  } else {
    check_solver(
        cusolverDnDsygvdx_bufferSize(solver, type, job, range, triangle, n, a.data(), n, b.data(),
                                     n, 0, 0, first, n, &found, values.data(), &work_size),
        "size an eigenproblem");
    check_solver(cusolverDnDsygvdx(solver, type, job, range, triangle, n, a.data(), n, b.data(), n,
                                   0, 0, first, n, &found, values.data(),
                                   work.span(work_size).data(), work_size, outcome.data()),
                 "solve an eigenproblem");
  }

  int info = 0;
  device.download(outcome, std::span(&info, 1));
  if (info > n) fail<GpuError>("the second matrix of an eigenproblem is not positive definite");
  if (info != 0 || found != to_int(count)) {
    fail<GpuError>("cuSOLVER found {} of {} eigenvalues (status {})", found, count, info);
  }
}

}  // namespace

Eigenpairs CudaBackend::eigenpairs(Matrix<double> a, Matrix<double> b, std::size_t count) {
  if (!solver_) solver_ = start_solver(device_.stream());
  Eigenpairs pairs{std::vector<double>(count), Matrix<double>(count, a.rows())};
  if (count == 0) return pairs;

  DeviceBuffer<double> a_buffer;
  DeviceBuffer<double> b_buffer;
  DeviceBuffer<double> values_buffer;
  const auto vectors = device_.upload(a.view(), a_buffer);
  const auto values = values_buffer.span(a.rows());
  solve(device_, solver_.get(), vectors, device_.upload(b.view(), b_buffer), count, values);
  device_.download(values.slice(0, count), std::span(pairs.values));
  device_.download(vectors.slice(0, count).values(), pairs.vectors.values());

  std::ranges::reverse(pairs.values);
  for (std::size_t row = 0; row < count / 2; ++row) {
    std::ranges::swap_ranges(pairs.vectors[row], pairs.vectors[count - 1 - row]);
  }
  return pairs;
}

}  // namespace coverseek::gpu
