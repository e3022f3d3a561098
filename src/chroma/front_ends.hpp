#pragma once

// A front end is whatever turned a recording into chroma: our own audio reader, the Echo Nest, or
// one of Da-TACOS's extractors. Each track keeps the name of its front end.

#include <optional>
#include <string>
#include <string_view>

#include "coverseek/track.hpp"

namespace coverseek {

std::string front_end_of(Feature feature);
/// Empty unless the front end is one of Da-TACOS's.
std::optional<Feature> feature_of(std::string_view front_end);

/// Ends each note about chroma that comes from more than one front end.
inline constexpr const char* incomparable =
    "features of different front ends are not known to be comparable";

}  // namespace coverseek
