#include "base/file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "base/fail.hpp"
#include "coverseek/files.hpp"

namespace coverseek {
namespace fs = std::filesystem;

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
