#include "backend/devices.hpp"

#include <dlfcn.h>

#include "base/fail.hpp"
#include "base/install.hpp"

namespace coverseek {

std::unique_ptr<Backend> open_gpu(const Workers& workers, std::size_t memory) try {
  constexpr const char* module = "libcoverseek_cuda.so";
  const auto path = companion_file(module);
  if (!std::filesystem::exists(path)) {
    fail<NoGpu>("this coverseek was built without the CUDA toolkit ({} is missing)", path.string());
  }
  // The toolkit's libraries take long to load, and are of no use without the driver's.
  if (dlopen("libcuda.so.1", RTLD_LAZY) == nullptr) fail<NoGpu>("no NVIDIA driver is installed");
  void* entry = about("the CUDA back end cannot be loaded",
                      [&] { return load_module(module, "coverseek_open_cuda"); });
  std::unique_ptr<Backend> gpu(
      reinterpret_cast<decltype(&coverseek_open_cuda)>(entry)(workers, memory));
  check_against(*gpu, *open_cpu(workers));
  return gpu;
} catch (const NoGpu& absence) {
  fail<NoGpu>("no usable GPU: {}", absence.what());
} catch (const Error& error) {
  fail<GpuError>("no usable GPU: {}", error.what());
}

}  // namespace coverseek
