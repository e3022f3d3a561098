#pragma once

// The definition of a distance. Every device computes these very operations in this very order
// (nothing is built with fused multiply-adds left to the compiler), so all get the same bits.

#include <cmath>
#include <cstddef>

#include "base/portable.hpp"
#include "coverseek/recipe.hpp"

namespace coverseek {

enum class Term : std::uint8_t { squared_difference, absolute_difference, product };

template <Term term>
COVERSEEK_PORTABLE double term_of(double a, double b) {
  if constexpr (term == Term::squared_difference) return (a - b) * (a - b);
  if constexpr (term == Term::absolute_difference) return fabs(a - b);
  return a * b;
}

/// The end of `fixed_order_sum`: adds the terms from `i` on, which are fewer than 8, to the partial
/// sums `s`, and then sums those.
template <Term term, class T>
COVERSEEK_PORTABLE double finish_sum(double (&s)[8], const T* a, const T* b, std::size_t i,
                                     std::size_t dimensions) {
  for (std::size_t j = 0; j < 8; ++j) {
    if (i + j < dimensions) s[j] += term_of<term>(a[i + j], b[i + j]);
  }
  return ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7]));
}

/// Term i is added to partial sum i mod 8, so that SIMD code can keep exactly this order.
template <Term term, class T>
COVERSEEK_PORTABLE double fixed_order_sum(const T* a, const T* b, std::size_t dimensions) {
  double s[8] = {};
  std::size_t i = 0;
  for (; i + 8 <= dimensions; i += 8) {
    for (std::size_t j = 0; j < 8; ++j) s[j] += term_of<term>(a[i + j], b[i + j]);
  }
  return finish_sum<term>(s, a, b, i, dimensions);
}

/// From two vectors' dot product, and the product of their norms, which is not 0.
COVERSEEK_PORTABLE double cosine_distance(double product, double norms) {
  const double distance = 1 - product / norms;
  return distance > 0 ? distance : 0;
}

/// Never negative, and 0 between equal vectors. By the cosine metric, a zero vector is 1 away from
/// every vector.
COVERSEEK_PORTABLE double exact_distance(Metric metric, const float* a, const float* b,
                                         std::size_t dimensions) {
  if (metric == Metric::euclidean) {
    return sqrt(fixed_order_sum<Term::squared_difference>(a, b, dimensions));
  }
  if (metric == Metric::manhattan) {
    return fixed_order_sum<Term::absolute_difference>(a, b, dimensions);
  }
  const double norms = sqrt(fixed_order_sum<Term::product>(a, a, dimensions) *
                            fixed_order_sum<Term::product>(b, b, dimensions));
  if (norms == 0) return 1;
  return cosine_distance(fixed_order_sum<Term::product>(a, b, dimensions), norms);
}

}  // namespace coverseek
