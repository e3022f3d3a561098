#pragma once

// The files that a program names for its results.

#include <cstdint>
#include <filesystem>

#include "coverseek/track.hpp"

namespace coverseek {

enum class OutputKind : std::uint8_t {
  chroma,
  vectors,
  ids,
  model,
  cliques,
  report,
  plot,
  distances,
  per_query
};

/// Throws if a result of this kind could not, or must not, be written to `path`. A result replaces
/// only an empty file, or one that coverseek wrote as the same kind, and never a write-protected
/// file or a part of a catalog. For vectors, the list of ids beside them is checked too.
///
/// Every function that writes a file checks this itself; call it first to fail before a long job.
void check_output(const std::filesystem::path& path, OutputKind kind);

/// Where the ids of the vectors in X.npy go: X.ids.txt.
std::filesystem::path ids_file_of(std::filesystem::path vectors);

/// Writes beats × 12 as an .npy file of float32.
void write_chroma(Chroma chroma, const std::filesystem::path& path);

/// A new private folder, which is deleted with all that is in it.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace coverseek
