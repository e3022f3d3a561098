#pragma once

#include <algorithm>
#include <vector>

namespace coverseek::audio {

/// The mean of the values within `reach` of each, summed as `Sum`.
template <class Sum, class T>
std::vector<T> moving_mean(const std::vector<T>& values, std::size_t reach) {
  std::vector<T> means(values.size());
  Sum sum{};
  for (std::size_t i = 0, first = 0, end = 0; i < values.size(); ++i) {
    while (end < std::min(values.size(), i + reach + 1)) sum += values[end++];
    while (first + reach < i) sum -= values[first++];
    means[i] = static_cast<T>(sum / static_cast<double>(end - first));
  }
  return means;
}

}  // namespace coverseek::audio
