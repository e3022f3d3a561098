#include "input/discovery.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "backend/context.hpp"
#include "base/paths.hpp"
#include "input/data_set_names.hpp"
#include "input/other_files.hpp"
#include "input/pipes.hpp"

namespace coverseek {
namespace fs = std::filesystem;
namespace {

class Walk {
 public:
  explicit Walk(const Runtime& runtime) : runtime_(runtime) {}

  void input(const fs::path& path) {
    if (is_pipe(path)) return pipe(input_id(path));
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (error) return skip(path, error);
    if (!fs::is_directory(status)) return file(path_id(path));
    if (is_catalog(path)) found.skipped.push_back({path, "is a catalog; `merge` joins catalogs"});
    const bool has_tracks = root(path);
    if (!has_tracks) found.empty_folders.push_back(path);
    others.end_input(has_tracks);
  }

  Discovery found;
  OtherFiles others;

 private:
  static bool is_catalog(const fs::path& path) {
    std::error_code ignored;
    return fs::exists(path / database_name, ignored);
  }

  void skip(const fs::path& path, const std::error_code& error) {
    found.skipped.push_back({path, error.message()});
  }

  void file(const std::string& id) {
    if (seen_.insert(id).second) found.files.push_back(id);
  }

  void pipe(const std::string& id) {
    if (!seen_.contains(id)) found.pipes.push_back(id);
    file(id);
  }

  /// Call this for every entry, since one folder can hold a million.
  void step() {
    if (++steps_ % 64 == 0) runtime_.context().allow_interruption();
  }

  /// Walks an input folder, or one that a link leads to. Returns whether it holds track files.
  bool root(const fs::path& path) {
    const fs::path resolved = fs::canonical(path);
    if (!folder(resolved)) return false;
    found.folders.push_back(resolved);
    return true;
  }

  /// Returns whether it holds track files. `path` is resolved, so that a loop of links is entered
  /// once.
  bool folder(const fs::path& path) {
    const auto [known, is_new] = has_tracks_.try_emplace(path);
    bool& has_tracks = known->second;
    if (!is_new || is_catalog(path)) return has_tracks;
    std::vector<fs::directory_entry> entries;
    std::error_code error;
    for (fs::directory_iterator entry(path, error), end; entry != end; entry.increment(error)) {
      step();
      if (!file_name(entry->path().native()).starts_with('.')) entries.push_back(*entry);
    }
    if (error) skip(path, error);
    std::ranges::sort(entries, {},
                      [](const auto& entry) -> auto& { return entry.path().native(); });
    for (const fs::directory_entry& entry : entries) {
      step();
      if (entry.is_directory(error)) {
        if (entry.is_symlink() ? root(entry) : folder(entry)) has_tracks = true;
      } else if (file_kind(entry.path().native()) == FileKind::other) {
        others.add(entry.path().native());
      } else if (!entry.is_regular_file(error) && entry.is_fifo(error)) {
        // Nobody may ever write to it, so it is read only if it is named as an input.
        found.skipped.push_back({entry.path(), "is not a regular file"});
      } else {
        file(entry.path());
        has_tracks = true;
      }
    }
    return has_tracks;
  }

  const Runtime& runtime_;
  std::size_t steps_ = 0;
  std::unordered_set<std::string> seen_;
  std::unordered_map<std::string, bool> has_tracks_;  // by folder
};

/// Da-TACOS can have a file for each feature of a track. This keeps the file of `feature`. If there
/// is none, it keeps the track's other chroma files, so that reading them tells the user what to
/// do.
void drop_other_features(std::vector<std::string>& files, Feature feature) {
  const auto name_of = [](std::string_view path) {
    const auto name = DaTacosName::parse(without_extension(file_name(path)));
    return name && file_kind(path) == FileKind::hdf5 ? *name : DaTacosName{};
  };
  std::unordered_set<std::string> covered;
  for (const std::string& path : files) {
    if (name_of(path).feature == to_string(feature)) covered.emplace(name_of(path).id);
  }
  std::erase_if(files, [&](const std::string& path) {
    const auto [id, own] = name_of(path);
    if (own == "madmom" || own == "key" || own == "mfcc" || own == "tags") return true;
    return !own.empty() && own != to_string(feature) && covered.contains(std::string(id));
  });
}

}  // namespace

Discovery discover(std::span<const fs::path> inputs, Feature feature, const Runtime& runtime) {
  Walk walk(runtime);
  for_each_batch(inputs, 64, runtime, "finding files", [&](auto some) {
    for (const fs::path& input : some) walk.input(input);
  });
  walk.found.passed_over = walk.others.count();
  if (walk.found.passed_over > 0) runtime.notice(walk.others.summary());
  drop_other_features(walk.found.files, feature);
  return std::move(walk.found);
}

}  // namespace coverseek
