#pragma once

// Inputs that can be read only once, and only by this process: standard input, the shell's <(...)
// and named pipes.

#include <filesystem>
#include <stop_token>
#include <string>

#include "coverseek/files.hpp"

namespace coverseek {

/// True for "-", /dev/stdin and /dev/fd/N, whatever they are connected to, and for a named pipe.
bool is_pipe(const std::filesystem::path& path);

/// /dev/stdin for standard input, /dev/fd/N for another descriptor, and else the `path_id`.
std::string input_id(const std::filesystem::path& path);

/// All that a pipe gives, in a temporary file. Decoders need one: M4A and HDF5 are read by seeking.
class PipeCopy {
 public:
  /// Waits for the pipe's end. Throws, without naming the pipe, if it fails or `stop` is requested.
  PipeCopy(const std::string& pipe, const std::stop_token& stop);

  /// Its extension tells what kind of track file the content is.
  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  TemporaryFolder folder_;
  std::string path_;
};

}  // namespace coverseek
