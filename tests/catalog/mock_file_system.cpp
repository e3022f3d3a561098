// Preloaded, this makes every folder look like one on NFS, and refuses shared maps of files as some
// FUSE mounts do.

#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

// NOLINTBEGIN(*-inconsistent-declaration-parameter-name, *-no-int-to-ptr)
int statfs(const char* /*path*/, struct statfs* system) noexcept {
  *system = {.f_type = NFS_SUPER_MAGIC};
  return 0;
}

void* mmap(void* address, size_t size, int protection, int flags, int file, off_t offset) noexcept {
  if (file >= 0 && (flags & MAP_SHARED) != 0) {
    errno = ENODEV;
    return MAP_FAILED;
  }
  return reinterpret_cast<void*>(syscall(SYS_mmap, address, size, protection, flags, file, offset));
}
// NOLINTEND(*-inconsistent-declaration-parameter-name, *-no-int-to-ptr)
