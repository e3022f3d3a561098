#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "base/hash.hpp"
#include "base/overloaded.hpp"
#include "model/parameters.hpp"

namespace coverseek {

std::string hash_of(const Plan& plan) {
  // Raised whenever a plan's vectors change by more than rounding, so that cached ones are remade.
  constexpr int arithmetic_version = 1;
  Hash hash;
  const auto add_text = [&](const auto&... values) {
    hash.add(bytes_of(fmt::to_string(fmt::join(std::array{static_cast<double>(values)...}, " "))));
  };
  const Overloaded add_field{
      [&](auto, float value) { add_text(value); },
      [&](auto, const std::vector<float>& row) { hash.add(bytes_of(row)); },
      [&](auto, const Matrix<float>& matrix) { hash.add(bytes_of(matrix.values())); }};
  const auto& [repeat, window, hop, power, gain, dictionary, knee, pool, chain, network] = plan;
  add_text(arithmetic_version, repeat, window, hop, power, gain, knee, pool);
  if (dictionary) for_each_field(*dictionary, add_field);
  for (const Step& step : chain) {
    add_text(step.index(), output_dimensions(step));
    for_each_field(step, add_field);
  }
  if (network) {
    for (const Layer& layer : network->layers) {
      add_text(layer.taps, layer.outputs());
      for_each_field(layer, add_field);
    }
    for_each_field(network->head, add_field);
  }
  return fmt::format("{:016x}", hash.value());
}

}  // namespace coverseek
