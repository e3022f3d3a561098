#include "backend/plan.hpp"

#include "backend/spectrum.hpp"
#include "base/overloaded.hpp"

namespace coverseek {

std::size_t output_dimensions(const Step& step) {
  return std::visit(Overloaded{[](const Normalize& normalize) { return normalize.weights.size(); },
                               [](const Scale& scale) { return scale.factors.size(); },
                               [](const auto& product) { return product.matrix.rows(); }},
                    step);
}

std::size_t Plan::pooled_dimensions() const {
  if (network) return network_dimensions;
  return dictionary ? dictionary->matrix.rows() : coefficient_count(window);
}

std::size_t Plan::dimensions() const {
  return chain.empty() ? pooled_dimensions() : output_dimensions(chain.back());
}

}  // namespace coverseek
