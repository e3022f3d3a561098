#pragma once

#include "backend/sections.hpp"

namespace coverseek {

/// Sets the header's `redundancy` and `regularity`, which say how well these beats can match
/// unrelated ones by chance.
void measure_regularity(Sequence beats, SectionHeader& header);

}  // namespace coverseek
