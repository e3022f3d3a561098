#pragma once

// What can be told from a path alone.

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace coverseek {

enum class FileKind : std::uint8_t { hdf5, npy, midi, audio, other };

inline std::string_view file_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

inline std::string_view without_extension(std::string_view path) {
  const std::size_t dot = file_name(path).rfind('.');
  if (dot == path.npos || dot == 0) return path;
  return path.substr(0, path.size() - file_name(path).size() + dot);
}

/// By the extension, in any letter case. Video counts as audio.
FileKind file_kind(std::string_view path);

/// A file's path as its id: absolute, with the links among its folders resolved. A link to a file
/// keeps its own name and folder, which may be how the user has labelled it.
std::string path_id(const std::filesystem::path& path);

// What is in a catalog's folder. Inputs and outputs both have to stay clear of it.
inline constexpr const char* database_name = "catalog.sqlite";
inline constexpr const char* shard_folder_name = "shards";
inline constexpr const char* lock_name = "writer.lock";

}  // namespace coverseek
