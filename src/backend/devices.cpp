#include "backend/devices.hpp"

#include <dlfcn.h>

#include "base/fail.hpp"
#include "base/install.hpp"

namespace coverseek {
namespace {

std::unique_ptr<Backend> load_cuda(const Workers& workers, std::size_t memory) try {
  const auto path = companion_file("libcoverseek_cuda.so");
  if (!std::filesystem::exists(path)) {
    fail("this coverseek was built without the CUDA toolkit ({} is missing)", path.string());
  }
  // The toolkit's libraries take long to load, and are of no use without the driver's.
  if (dlopen("libcuda.so.1", RTLD_LAZY) == nullptr) fail("no NVIDIA driver is installed");
  void* module = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = module == nullptr ? nullptr : dlsym(module, "coverseek_open_cuda");
  if (entry == nullptr) fail("the CUDA back end cannot be loaded: {}", dlerror());
  return std::unique_ptr<Backend>(
      reinterpret_cast<decltype(&coverseek_open_cuda)>(entry)(workers, memory));
} catch (const Error& error) {
  fail<NoGpu>("no usable GPU: {}", error.what());
}

}  // namespace

std::unique_ptr<Backend> open_gpu(const Workers& workers, std::size_t memory) {
  std::unique_ptr<Backend> gpu = load_cuda(workers, memory);
  check_against(*gpu, *open_cpu(workers));
  return gpu;
}

}  // namespace coverseek
