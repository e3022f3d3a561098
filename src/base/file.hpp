#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace coverseek {

using Bytes = std::span<const std::byte>;

template <class Range>
Bytes bytes_of(const Range& values) {
  return std::as_bytes(std::span(values));
}

/// `bytes` must be aligned for `T`.
template <class T>
std::span<const T> values_in(Bytes bytes) {
  return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
}

inline std::string_view text_in(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Throws an `Error` of `what` and the reason that `errno` gives.
[[noreturn]] void fail_with_errno(std::string_view what);

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

/// Opens a file for reading. Throws if it is empty or not a regular file, and leaves it to the
/// caller to name the file.
Descriptor open_regular_file(const std::filesystem::path& path);

/// A regular file, mapped for reading. Its errors leave it to the caller to name the file.
class MappedFile {
 public:
  explicit MappedFile(const std::filesystem::path& path);
  MappedFile(MappedFile&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}
  ~MappedFile();

  [[nodiscard]] Bytes bytes() const { return bytes_; }

 private:
  Bytes bytes_;
};

/// All of a file or a pipe of at most `limit` bytes. Errors leave it to the caller to name it.
std::string read_file(const std::filesystem::path& path, std::size_t limit);

using Writer = std::function<void(Bytes)>;

/// Creates `path` with what `produce` gives to its writer, and syncs it.
void write_file(const std::filesystem::path& path,
                const std::function<void(const Writer&)>& produce);

/// As `write_file`, but it writes a draft and renames that, so a failure or a crash leaves the old
/// file as it was. The new file gets the old one's permissions. Links are followed, and a stream is
/// written directly.
void replace_file(const std::filesystem::path& path,
                  const std::function<void(const Writer&)>& produce);

/// Throws if `path` is write-protected or has no writable folder, before work is spent on it.
void check_writable(const std::filesystem::path& path);

/// Whether writing to `path` destroys nothing, as with a pipe, a terminal or /dev/null.
bool is_stream(const std::filesystem::path& path);

/// The open descriptor that a path such as /dev/stdout or /dev/fd/3 stands for.
std::optional<int> named_descriptor(const std::filesystem::path& path);

/// The absolute path that `path` leads to through its links. No file need be there yet.
std::filesystem::path link_target(const std::filesystem::path& path);

/// Makes the folder's new entries survive a power cut.
void sync_folder(const std::filesystem::path& folder);

}  // namespace coverseek
