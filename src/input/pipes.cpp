#include "input/pipes.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>

#include "base/fail.hpp"
#include "base/file.hpp"
#include "base/paths.hpp"

namespace coverseek {
namespace {

constexpr const char* standard_input = "/dev/stdin";
/// Twice what six hours of CD audio take. An endless pipe must not fill the disk.
constexpr std::size_t largest_pipe = std::size_t{8} << 30;

/// Empty unless `path` names one of this process's open descriptors.
std::string descriptor_id(std::string_view path) {
  if (path == "-" || path == standard_input) return standard_input;
  const std::string_view number = file_name(path);
  const std::string_view folder = path.substr(0, path.size() - number.size());
  if (folder != "/dev/fd/" && folder != "/proc/self/fd/") return "";
  return number == "0" ? standard_input : "/dev/fd/" + std::string(number);
}

Descriptor open_pipe(const std::string& path) {
  // Standard input may be a socket, which cannot be opened by its name. Without O_NONBLOCK, opening
  // a named pipe would wait for a writer, and nothing could interrupt that.
  Descriptor pipe(descriptor_id(path) == standard_input
                      ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                      : open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!pipe) fail_with_errno("cannot be opened");
  if (isatty(pipe.get()) != 0) fail("is a terminal, not a pipe or a file");
  return pipe;
}

/// Waits for bytes, and returns how many came: 0 at the end.
std::size_t read_some(const Descriptor& pipe, std::span<char> block, const std::stop_token& stop) {
  constexpr int milliseconds = 100;
  while (!stop.stop_requested()) {
    pollfd wanted{.fd = pipe.get(), .events = POLLIN};
    if (poll(&wanted, 1, milliseconds) <= 0) continue;
    const ssize_t count = read(pipe.get(), block.data(), block.size());
    if (count >= 0) return count;
    if (errno != EINTR && errno != EAGAIN) fail_with_errno("cannot be read");
  }
  fail("was interrupted");
}

/// For features and MIDI, whose first bytes say what they are. Empty for any other format.
std::string extension_by_content(const std::string& path) {
  std::string start(12, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  if (start.starts_with("\x93NUM")) return ".npy";
  if (start.starts_with("\x89HDF")) return ".h5";
  if (start.starts_with("MThd")) return ".mid";
  return start.starts_with("RIFF") && start.ends_with("RMID") ? ".rmi" : "";
}

}  // namespace

bool is_pipe(const std::filesystem::path& path) {
  std::error_code ignored;
  return !descriptor_id(path.native()).empty() || is_fifo(path, ignored);
}

std::string input_id(const std::filesystem::path& path) {
  const std::string id = descriptor_id(path.native());
  return id.empty() ? path_id(path) : id;
}

PipeCopy::PipeCopy(const std::string& pipe, const std::stop_token& stop)
    : path_(folder_.path() / file_name(pipe)) {
  const Descriptor source = open_pipe(pipe);
  std::ofstream copy(path_, std::ios::binary);
  char block[1 << 16];
  std::size_t size = 0;
  while (const std::size_t count = read_some(source, block, stop)) {
    size += count;
    if (size > largest_pipe) fail("is larger than the limit of {} GiB", largest_pipe >> 30);
    if (!copy.write(block, static_cast<std::streamsize>(count)).flush())
      fail_with_errno("cannot be copied to " + path_);
  }
  if (size == 0) fail("the pipe is empty");
  const std::string name = path_ + extension_by_content(path_);
  std::filesystem::rename(std::exchange(path_, name), name);
}

}  // namespace coverseek
