#pragma once

#include <string>
#include <string_view>

#include "catalog/store.hpp"

namespace coverseek {

/// How every HTML page starts: the look that they share, then its own `style`, and a heading of
/// `subject` and the catalog's name.
std::string page_opening(std::string_view subject, const Store& store, std::string_view style);
/// With the name of any other file or folder.
std::string page_opening(std::string_view subject, const std::filesystem::path& source,
                         std::string_view style);

}  // namespace coverseek
