#include "input/discovery.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "base/paths.hpp"
#include "input/data_set_names.hpp"

namespace coverseek {
namespace fs = std::filesystem;
namespace {

class Walk {
 public:
  void input(const fs::path& path) {
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (error) return skip(path, error);
    if (!fs::is_directory(status)) return file(path_id(path));
    if (is_catalog(path)) found.skipped.push_back({path, "is a catalog; `merge` joins catalogs"});
    if (!root(path)) found.empty_folders.push_back(path);
  }

  Discovery found;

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
      if (!file_name(entry->path().native()).starts_with('.')) entries.push_back(*entry);
    }
    if (error) skip(path, error);
    std::ranges::sort(entries, {},
                      [](const auto& entry) -> auto& { return entry.path().native(); });
    for (const fs::directory_entry& entry : entries) {
      if (entry.is_directory(error)) {
        if (entry.is_symlink() ? root(entry) : folder(entry)) has_tracks = true;
      } else if (file_kind(entry.path().native()) != FileKind::other) {
        file(entry.path());
        has_tracks = true;
      }
    }
    return has_tracks;
  }

  std::unordered_set<std::string> seen_;
  std::unordered_map<std::string, bool> has_tracks_;  // by folder
};

/// Of the files that Da-TACOS has for one track, keeps that of `feature`, or else those with
/// chroma.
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

Discovery discover(std::span<const fs::path> inputs, Feature feature, const Runtime& /*runtime*/) {
  Walk walk;
  for (const fs::path& input : inputs) walk.input(input);
  drop_other_features(walk.found.files, feature);
  return std::move(walk.found);
}

}  // namespace coverseek
