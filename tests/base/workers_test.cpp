#include "base/workers.hpp"

#include <gtest/gtest.h>

#include <stdexcept>
#include <thread>

namespace coverseek {
namespace {

TEST(Workers, TheCallersThreadCanEndALoopThatWouldNeverEnd) {
  std::thread::id polled_on;
  const Workers workers(2, [&] {
    polled_on = std::this_thread::get_id();
    throw std::runtime_error("interrupted");
  });
  EXPECT_THROW(workers.for_each(SIZE_MAX, [](auto, auto) {}), std::runtime_error);
  EXPECT_EQ(polled_on, std::this_thread::get_id());
}

}  // namespace
}  // namespace coverseek
