#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>

#include "base/fail.hpp"
#include "base/file.hpp"
#include "base/text.hpp"

namespace coverseek {
namespace fs = std::filesystem;
namespace {

constexpr int most_links = 40;  // as in Linux

void check_written(bool worked, const fs::path& path) {
  if (!worked) fail_with_errno(path.string() + ": cannot be written");
}

/// Writes to `file`, and syncs it. Errors name `path`.
void fill(const Descriptor& file, const fs::path& path,
          const std::function<void(const Writer&)>& produce) {
  check_written(static_cast<bool>(file), path);
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(
      fdopen(fcntl(file.get(), F_DUPFD_CLOEXEC, 0), "w"), std::fclose);
  check_written(stream != nullptr, path);
  produce([&](Bytes bytes) {
    check_written(bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, stream.get()) == 1,
                  path);
  });
  check_written(std::fflush(stream.get()) == 0, path);
  check_written(fsync(file.get()) == 0 || errno == EINVAL, path);  // a pipe cannot be synced
}

/// `path` and then each path that its links lead to, all with the links among folders resolved.
std::vector<fs::path> link_chain(const fs::path& path) {
  std::vector<fs::path> chain;
  std::error_code error;
  for (fs::path next = fs::absolute(path); chain.size() < most_links;) {
    const fs::path folder = fs::canonical(next.parent_path(), error);
    chain.push_back(error ? next : folder / next.filename());
    next = folder / fs::read_symlink(chain.back(), error);
    if (error) return chain;
  }
  fail("{}: cannot be written: its links go round in a circle", path.string());
}

/// Gives `draft` the owner, the mode and the access control list of `old`, as far as the user's
/// rights and the file system allow.
void copy_permissions(const fs::path& old, const struct stat& status, const Descriptor& draft) {
  if (fchown(draft.get(), status.st_uid, status.st_gid) != 0) {
    std::ignore = fchown(draft.get(), static_cast<uid_t>(-1), status.st_gid);
  }
  constexpr const char* acl_name = "system.posix_acl_access";
  char acl[4096];
  const ssize_t size = getxattr(old.c_str(), acl_name, acl, sizeof acl);
  if (size > 0) {
    fsetxattr(draft.get(), acl_name, acl, size, 0);
  } else {
    fremovexattr(draft.get(), acl_name);  // the folder may have given it one
  }
  fchmod(draft.get(), status.st_mode & 0777);
}

}  // namespace

fs::path link_target(const fs::path& path) { return link_chain(path).back(); }

std::optional<int> named_descriptor(const fs::path& path) {
  std::error_code ignored;
  const fs::path descriptors = fs::canonical("/proc/self/fd", ignored);
  for (const fs::path& step : link_chain(path)) {
    if (step.parent_path() == descriptors) return to_number<int>(step.filename().native());
  }
  return {};
}

bool is_stream(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return false;
  if (!S_ISREG(status.st_mode)) return !S_ISDIR(status.st_mode) && !S_ISBLK(status.st_mode);
  // After `-o /dev/stdout > new`, the file is replaced, so that it holds nothing else that is
  // printed. One that has content, or has no name, is added to.
  return (status.st_size > 0 || status.st_nlink == 0) && named_descriptor(path);
}

void check_writable(const fs::path& path) {
  if (is_stream(path)) return;
  const fs::path target = link_target(path);
  struct stat status{};
  if (stat(target.c_str(), &status) == 0) {
    if (S_ISDIR(status.st_mode)) fail("{}: is a folder, not a file", path.string());
    if (S_ISBLK(status.st_mode)) fail("{}: is a disk, not a file", path.string());
    // A rename needs no right to the file, and root has every right, so both are checked here.
    if ((status.st_mode & S_IWUSR) == 0 || (access(target.c_str(), W_OK) != 0 && errno != EROFS)) {
      fail<UsageError>("{}: is write-protected, so it cannot be the output", path.string());
    }
  }
  check_written(access((target.parent_path() / ".").c_str(), W_OK | X_OK) == 0, path);
}

void write_file(const fs::path& path, const std::function<void(const Writer&)>& produce) {
  fill(Descriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)), path,
       produce);
}

void replace_file(const fs::path& path, const std::function<void(const Writer&)>& produce) {
  check_writable(path);
  if (is_stream(path)) {
    const std::optional<int> number = named_descriptor(path);
    if (!number) return write_file(path, produce);
    return fill(Descriptor(fcntl(*number, F_DUPFD_CLOEXEC, 0)), path, produce);
  }
  const fs::path target = link_target(path);
  struct stat old{};
  const bool replaces = stat(target.c_str(), &old) == 0;

  // Process ids repeat among the containers and nodes that share a folder. Random names do not.
  std::random_device random;
  const fs::path draft =
      target.parent_path() / fmt::format(".coverseek-{:08x}{:08x}.part", random(), random());
  const Descriptor file(
      open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, replaces ? 0600 : 0666));
  check_written(static_cast<bool>(file), path);
  try {
    if (replaces) copy_permissions(target, old, file);
    fill(file, path, produce);
    if (std::rename(draft.c_str(), target.c_str()) != 0) {
      fail_with_errno(path.string() + ": cannot be replaced");
    }
  } catch (...) {
    unlink(draft.c_str());
    throw;
  }
  sync_folder(target.parent_path());
}

}  // namespace coverseek
