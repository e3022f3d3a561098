#pragma once

#include <filesystem>
#include <string_view>

namespace coverseek {

/// Where one of coverseek's own files (a reader, a module) belongs: beside the program or
/// the shared object that holds this code, or else in the installation that it was linked with.
std::filesystem::path companion_file(std::string_view name);

/// Loads one of those files that is a module, for good, and returns the address of one of its
/// symbols.
void* load_module(std::string_view name, const char* symbol);

}  // namespace coverseek
