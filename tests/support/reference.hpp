#pragma once

// A plan in float64, straight from its definition.

#include <span>
#include <vector>

#include "backend/plan.hpp"
#include "coverseek/track.hpp"

namespace coverseek::reference {

using Vector = std::vector<double>;

/// All 12 × window magnitudes of one window, at `12 * time frequency + pitch frequency`.
Vector full_magnitudes(Chroma window, double power);

Vector apply(std::span<const Step> steps, Vector vector);
Vector embed(const Plan& plan, Chroma chroma);
Vector embed(const Network& network, Chroma chroma);

}  // namespace coverseek::reference
