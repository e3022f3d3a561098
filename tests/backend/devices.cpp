// The back ends of this machine: the CPU with each instruction set that it has, and its GPU.

#include <hwy/targets.h>

#include <cstdlib>

#include "backend/devices.hpp"
#include "support/backends.hpp"

namespace coverseek {
namespace {

const Workers& workers() {
  static const Workers all;
  return all;
}

std::unique_ptr<Backend> gpu_if_present(std::size_t memory) {
  try {
    return open_gpu(workers(), memory);
  } catch (const NoGpu&) {
    if (std::getenv("COVERSEEK_REQUIRE_GPU") != nullptr) throw;
    return nullptr;
  }
}

class RestoreSimd : public testing::EmptyTestEventListener {
  void OnTestEnd(const testing::TestInfo& /*test*/) override { hwy::SetSupportedTargetsForTest(0); }
};

}  // namespace

std::vector<TestBackend> test_backends() {
  testing::UnitTest::GetInstance()->listeners().Append(new RestoreSimd);
  std::vector<TestBackend> backends{{"cpu_tiny", [] { return open_cpu(workers(), 1); }},
                                    {"cuda", [] { return gpu_if_present(0); }},
                                    {"cuda_tiny", [] { return gpu_if_present(1); }, true}};
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    backends.push_back({std::string("cpu_") + hwy::TargetName(target), [target] {
                          hwy::SetSupportedTargetsForTest(target);
                          return open_cpu(workers());
                        }});
  }
  return backends;
}

}  // namespace coverseek
