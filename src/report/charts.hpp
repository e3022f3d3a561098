#pragma once

// SVG charts with a colour for each model. The page's style sheet draws them.

#include <span>
#include <string>

#include "coverseek/evaluate.hpp"

namespace coverseek {

std::string_view model_colour(std::size_t model);

/// Precision at k, for k up to 100.
std::string precision_chart(std::span<const Evaluation> evaluations);
/// Recall at k, for every k.
std::string recall_chart(std::span<const Evaluation> evaluations);
/// The share of the covers in each range of ranks.
std::string rank_chart(std::span<const Evaluation> evaluations);

}  // namespace coverseek
