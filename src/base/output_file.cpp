#include "base/output_file.hpp"

#include "base/fail.hpp"
#include "base/paths.hpp"

namespace coverseek {

void check_output(const std::filesystem::path& path, OutputKind /*kind*/) {
  check_writable(path);
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return;
  const std::filesystem::path file = std::filesystem::weakly_canonical(path, ignored);
  const std::filesystem::path folder = file.parent_path();
  const FileKind kind = file_kind(file.native());
  if (kind == FileKind::audio || kind == FileKind::hdf5)
    fail<UsageError>("{}: is a track's file, so it cannot be the output", path.string());
  if (file.filename() == database_name || file.filename() == lock_name ||
      (folder.filename() == shard_folder_name && exists(folder.parent_path() / database_name)))
    fail<UsageError>("{}: is part of a catalog, so it cannot be the output", path.string());
}

void write_output(const std::filesystem::path& path, OutputKind kind,
                  const std::function<void(const Writer&)>& produce) {
  check_output(path, kind);
  replace_file(path, produce);
}

}  // namespace coverseek
