#include <algorithm>
#include <cmath>
#include <utility>

#include "backend/spectrum.hpp"
#include "model/parameters.hpp"

namespace coverseek {

Plan make_plan(const Parameters& parameters) {
  const Recipe& recipe = parameters.recipe;
  check_metric(recipe);
  if (parameters.network) return Plan::of(parameters.network);
  const auto gain = static_cast<float>(recipe.gain);
  Plan plan{.repeat = recipe.repeat,
            .window = recipe.window,
            .hop = recipe.hop,
            .power = recipe.power,
            .gain = recipe.compress ? gain : 0,
            .dictionary = parameters.dictionary,
            .knee = parameters.dictionary ? static_cast<float>(recipe.knee) : 0,
            .pool = recipe.pool};

  // Most coefficients that are kept stand for two equal ones of the full transform. The logarithm
  // needs their true values, so they are weighted for that only just before the first fitted stage,
  // or else at the end. All norms, projections and distances then equal those of the full
  // transform. `coefficients` says whether the vector still consists of unweighted ones.
  bool coefficients = !plan.dictionary;
  const auto weigh = [&](Metric metric) {
    if (!std::exchange(coefficients, false)) return;
    std::vector<float> factors = multiplicities(plan.window);
    if (metric != Metric::manhattan) {
      std::ranges::transform(factors, factors.begin(), [](float m) { return std::sqrt(m); });
    }
    plan.chain.emplace_back(Scale{std::move(factors)});
  };

  auto fitted = parameters.stages.begin();
  for (const Stage& stage : recipe.chain) {
    if (!stage.is_fitted()) {
      plan.chain.emplace_back(Normalize{
          coefficients ? multiplicities(plan.window) : std::vector<float>(plan.dimensions(), 1),
          stage.kind == Stage::Kind::compress ? gain : 0});
      continue;
    }
    weigh(Metric::euclidean);
    if (fitted == parameters.stages.end()) break;
    plan.chain.push_back(*fitted++);
  }
  weigh(recipe.metric);
  return plan;
}

}  // namespace coverseek
