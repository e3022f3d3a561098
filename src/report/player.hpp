#pragma once

// The style and the script of the pages that play tracks.

#include <string_view>

namespace coverseek {

extern const std::string_view player_style;

/// The page's one audio element, and the script that gives it to every button. It goes last.
extern const std::string_view player_html;

}  // namespace coverseek
