#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>
#include <string_view>
#include <type_traits>

#include "backend/backend.hpp"

namespace coverseek::gpu {

/// Throws a `GpuError` unless `status` is success. `action` completes "the GPU failed to ...".
void check(cudaError_t status, std::string_view action);

/// A size for a library that counts in `int`. Throws if it does not fit.
int to_int(std::size_t size);

template <auto destroy>
struct Destroy {
  void operator()(auto* handle) const { destroy(handle); }
};

/// Owns a handle of the CUDA runtime or of one of its libraries.
template <class Handle, auto destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroy<destroy>>;

}  // namespace coverseek::gpu
