#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string>
#include <utility>

#include "coverseek/error.hpp"

namespace coverseek {

template <class Exception = Error, class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw Exception(fmt::format(message, std::forward<Args>(args)...));
}

/// Runs `job`, and puts `subject` in front of the message of any `Error` that it throws.
template <class Exception = Error, class Job>
decltype(auto) about(const std::string& subject, Job&& job) {
  try {
    return std::forward<Job>(job)();
  } catch (const Error& error) {
    fail<Exception>("{}: {}", subject, error.what());
  }
}

}  // namespace coverseek
