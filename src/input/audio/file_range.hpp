#pragma once

#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/file.hpp"

namespace coverseek::audio {

/// A run of an open file's bytes. Offsets count from its start. It does not own the descriptor.
class FileRange {
 public:
  explicit FileRange(const Descriptor& file)
      : file_(file.get()), size_(lseek(file.get(), 0, SEEK_END)) {}

  [[nodiscard]] std::int64_t size() const { return size_; }

  [[nodiscard]] FileRange slice(std::int64_t begin, std::int64_t end) const {
    FileRange part = *this;
    part.start_ += begin;
    part.size_ = end - begin;
    return part;
  }

  /// As `pread`: the number of bytes read, 0 at the end, or -1 with `errno`.
  ssize_t read(std::int64_t offset, void* out, std::int64_t count) const {
    return offset >= size_ ? 0
                           : pread(file_, out, std::min(count, size_ - offset), start_ + offset);
  }

  /// Fewer than `count` near the end.
  [[nodiscard]] std::string bytes(std::int64_t offset, std::int64_t count) const {
    std::string out(count, '\0');
    const ssize_t got = read(offset, out.data(), count);
    if (got < 0) fail_with_errno("cannot be read");
    out.resize(got);
    return out;
  }

  /// The offset of the first `pattern` at or after `offset`, or else `size()`.
  [[nodiscard]] std::int64_t find(std::string_view pattern, std::int64_t offset) const {
    constexpr std::int64_t step = 1 << 16;
    for (; offset < size_; offset += step) {
      const std::size_t place = bytes(offset, step + std::ssize(pattern)).find(pattern);
      if (place != std::string::npos) return offset + static_cast<std::int64_t>(place);
    }
    return size_;
  }

 private:
  int file_;
  std::int64_t start_ = 0;
  std::int64_t size_;
};

}  // namespace coverseek::audio
