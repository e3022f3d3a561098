#include "backend/devices.hpp"
#include "support/backends.hpp"

namespace coverseek {

std::vector<TestBackend> test_backends() {
  const auto with_budget = [](std::size_t memory) {
    return [memory] {
      static const Workers workers(1);  // ThreadSanitizer cannot see how oneTBB orders its threads.
      return std::unique_ptr<Backend>(coverseek_open_cuda(workers, memory));
    };
  };
  return {{.name = "emulated", .open = with_budget(0), .emulated = true},
          {.name = "emulated_small", .open = with_budget(std::size_t{48} << 10), .emulated = true},
          {.name = "emulated_tiny", .open = with_budget(1), .emulated = true}};
}

}  // namespace coverseek
