#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

namespace coverseek {

/// Counts the files in the input folders that are not track files, so that the user can be told.
class OtherFiles {
 public:
  void add(std::string_view path);
  /// Call this after each input folder. If it has tracks, the files that usually come with music
  /// (cover art, playlists and so on) are not counted.
  void end_input(bool has_tracks);

  [[nodiscard]] std::size_t count() const;
  /// A sentence with the count and the commonest extensions.
  [[nodiscard]] std::string summary() const;

 private:
  // Both are by extension.
  std::map<std::string, std::size_t> in_this_input_;
  std::map<std::string, std::size_t> counted_;
};

}  // namespace coverseek
