#pragma once

#include <array>
#include <vector>

#include "coverseek/compare.hpp"

namespace coverseek {

/// Seconds of A, and as many of B that correspond to them, ascending from the starts of the
/// alignment's stretches to their ends. A cover changes its tempo along the way, so the ends alone
/// can be many seconds off in the middle. They are all that is given for a copy or a chance match,
/// and if the tracks are not the ones that were aligned.
std::array<std::vector<double>, 2> landmarks(const Track& a, const Track& b,
                                             const Alignment& alignment, const Runtime& runtime);

}  // namespace coverseek
