#include "base/cpu_quota.hpp"

#include <algorithm>
#include <fstream>

#include "base/portable.hpp"
#include "base/text.hpp"

namespace coverseek {
namespace {

/// Empty if the file cannot be read.
std::vector<std::string> lines_of(const std::string& path) {
  std::vector<std::string> lines;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  return lines;
}

bool lists_cpu(std::string_view controllers) {
  return std::ranges::count(split(controllers, ','), "cpu") > 0;
}

/// mountinfo spells a space or a backslash in a path as three octal digits, such as \040.
std::string unescaped(std::string_view path) {
  std::string text(path);
  for (std::size_t i = 0; i + 3 < text.size(); ++i) {
    if (text[i] != '\\') continue;
    unsigned char code = 0;
    std::from_chars(&text[i + 1], &text[i + 4], code, 8);
    text.replace(i, 4, 1, static_cast<char>(code));
  }
  return text;
}

/// A group may run for `quota` microseconds in each `period`. No limit is "max" in v2, -1 in v1.
std::optional<std::size_t> limit_of(const std::string& folder, bool is_v2) {
  std::string quota;
  std::size_t period = 0;
  if (is_v2) {
    std::ifstream(folder + "/cpu.max") >> quota >> period;
  } else {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  const std::size_t microseconds = to_number<std::size_t>(quota).value_or(0);
  if (microseconds == 0 || period == 0) return {};
  return divide_up(microseconds, period);
}

}  // namespace

CpuQuota::CpuQuota(std::string root) : root_(std::move(root)) {
  // A line is: id, parent, device, group, folder, options, any tags, "-", type, source, options.
  for (const std::string& line : lines_of(root_ + "/proc/self/mountinfo")) {
    const std::vector<std::string_view> fields = split(line, ' ');
    if (fields.size() < 10) continue;
    const std::string_view type = fields[fields.size() - 3];
    if (type == "cgroup2" || (type == "cgroup" && lists_cpu(fields.back()))) {
      mounts_.push_back({type == "cgroup2", fields[3] == "/" ? "" : unescaped(fields[3]),
                         root_ + unescaped(fields[4])});
    }
  }
}

std::optional<std::size_t> CpuQuota::cores() const {
  std::optional<std::size_t> least;
  // A line is "number:controllers:group". That of v2 names no controllers.
  for (const std::string& line : lines_of(root_ + "/proc/self/cgroup")) {
    const std::vector<std::string_view> fields = split(line, ':');
    if (fields.size() < 3 || !fields[2].starts_with('/')) continue;
    const std::string group = line.substr(fields[0].size() + fields[1].size() + 2);
    for (const Mount& mount : mounts_) {
      if (mount.is_v2 ? !fields[1].empty() : !lists_cpu(fields[1])) continue;
      if (!(group + '/').starts_with(mount.group + '/')) continue;
      // From the process's group up to the top of the mount.
      std::string below = group == "/" ? "" : group.substr(mount.group.size());
      for (;; below.resize(below.rfind('/'))) {
        const auto limit = limit_of(mount.folder + below, mount.is_v2);
        if (limit && (!least || limit < least)) least = limit;
        if (below.empty()) break;
      }
    }
  }
  return least;
}

}  // namespace coverseek
