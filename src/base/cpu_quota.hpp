#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace coverseek {

/// The CPU time that Linux's control groups allow this process, as `docker --cpus` sets it.
class CpuQuota {
 public:
  /// Finds where control groups are mounted. `root` goes in front of every path, for tests.
  explicit CpuQuota(std::string root = "");

  /// The tightest limit of the process's group and those above it, in cores and rounded up. Empty
  /// if there is none. It reads a few tiny files, so it follows a limit that changes.
  [[nodiscard]] std::optional<std::size_t> cores() const;

 private:
  struct Mount {
    bool is_v2;
    std::string group;  // the group that is at the top of the mount, or "" for the root
    std::string folder;
  };

  std::string root_;
  std::vector<Mount> mounts_;
};

}  // namespace coverseek
