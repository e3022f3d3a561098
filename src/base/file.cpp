#include "base/file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <system_error>

#include "base/fail.hpp"
#include "coverseek/files.hpp"

namespace coverseek {
namespace fs = std::filesystem;
namespace {

void write_stream(const fs::path& path, const std::string& shown_name,
                  const std::function<void(const Writer&)>& produce) {
  const auto check = [&](bool worked) {
    if (!worked) fail_with_errno(shown_name + ": cannot be written");
  };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "wbe"),
                                                             std::fclose);
  check(file != nullptr);
  produce([&](Bytes bytes) {
    check(bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, file.get()) == 1);
  });
  check(std::fflush(file.get()) == 0);
  check(fsync(fileno(file.get())) == 0 || errno == EINVAL);  // a pipe cannot be synced
}

/// A pipe or a device, such as /dev/stdout, which a rename would destroy.
bool is_stream(const fs::path& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored);
}

}  // namespace

void fail_with_errno(std::string_view what) {
  fail("{}: {}", what, std::generic_category().message(errno));
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Descriptor open_regular_file(const fs::path& path) {
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));  // a pipe would block
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0) fail_with_errno("cannot be opened");
  if (!S_ISREG(status.st_mode)) fail("is not a regular file");
  if (status.st_size == 0) fail("the file is empty");
  return file;
}

MappedFile::MappedFile(const fs::path& path) {
  const Descriptor file = open_regular_file(path);
  const auto size = static_cast<std::size_t>(lseek(file.get(), 0, SEEK_END));
  // Some FUSE file systems refuse a shared map. One that is only read costs the same either way.
  const void* data = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (data == MAP_FAILED) fail_with_errno("cannot be mapped");
  bytes_ = {static_cast<const std::byte*>(data), size};
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(const_cast<std::byte*>(bytes_.data()), bytes_.size());
}

std::string read_file(const fs::path& path, std::size_t limit) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0) fail_with_errno("cannot be opened");
  std::string content;
  char block[1 << 16];
  while (std::max<std::size_t>(content.size(), status.st_size) <= limit) {
    const ssize_t count = read(file.get(), block, sizeof block);
    if (count == 0) return content;
    if (count < 0 && errno != EINTR) fail_with_errno("cannot be read");
    if (count > 0) content.append(block, count);
  }
  fail("is larger than the limit of {} MiB", limit >> 20);
}

void write_file(const fs::path& path, const std::function<void(const Writer&)>& produce) {
  write_stream(path, path, produce);
}

void replace_file(const fs::path& path, const std::function<void(const Writer&)>& produce) {
  check_writable(path);
  if (is_stream(path)) return write_file(path, produce);
  const fs::path target = fs::weakly_canonical(fs::absolute(path));
  const fs::path draft = target.parent_path() / fmt::format(".coverseek-{}.part", gettid());
  try {
    write_stream(draft, path, produce);
    if (std::rename(draft.c_str(), target.c_str()) != 0) {
      fail_with_errno(path.string() + ": cannot be replaced");
    }
  } catch (...) {
    unlink(draft.c_str());
    throw;
  }
  sync_folder(target.parent_path());
}

void check_writable(const fs::path& path) {
  if (is_stream(path)) return;
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) fail("{}: is a folder, not a file", path.string());
  if (access(fs::absolute(path).parent_path().c_str(), W_OK | X_OK) != 0) {
    fail_with_errno(path.string() + ": cannot be written");
  }
}

void sync_folder(const fs::path& folder) {
  const Descriptor file(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (file && fsync(file.get()) != 0 && errno != EINVAL) {
    fail_with_errno(folder.string() + ": cannot be synced");
  }
}

TemporaryFolder::TemporaryFolder() {
  std::string name = fs::temp_directory_path() / "coverseek-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail_with_errno(name + ": cannot be created");
  path_ = fs::canonical(name);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace coverseek
