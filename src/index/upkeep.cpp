#include "index/upkeep.hpp"

#include <set>
#include <unordered_set>

#include "base/fail.hpp"
#include "catalog/recordings.hpp"

namespace coverseek {
namespace fs = std::filesystem;
namespace {

/// The innermost of the folders around a file that still exists, if it is empty as the mount point
/// of an absent drive is.
std::optional<fs::path> empty_folder_around(fs::path path) {
  while (is_gone(path)) path = path.parent_path();
  std::error_code ignored;
  return fs::is_directory(path, ignored) && fs::is_empty(path, ignored) ? std::optional(path)
                                                                        : std::nullopt;
}

}  // namespace

void check_prunable(const Discovery& found) {
  if (!found.skipped.empty()) {
    fail("{}: {}; so nothing is pruned", found.skipped[0].input, found.skipped[0].reason);
  }
  if (!found.empty_folders.empty()) {
    fail("{}: has no track files at all (is it mounted?); so nothing is pruned",
         found.empty_folders[0]);
  }
  if (found.folders.empty()) fail<UsageError>("pruning needs a folder among the inputs");
}

std::size_t sweep(const WriteLock& lock, const Discovery& found,
                  const std::function<bool(const Source&)>& wanted, bool prune,
                  const Runtime& runtime) {
  const std::unordered_set<std::string_view> present(found.files.begin(), found.files.end());
  std::vector<std::string> gone;
  std::set<fs::path> empty_folders;
  for (const std::string& folder : found.folders) {
    for (const std::string& path : files_under(lock.store(), folder)) {
      if (present.contains(path) || !has_left(path)) continue;
      if (const auto empty = empty_folder_around(path)) {
        empty_folders.insert(*empty);
      } else {
        gone.push_back(path);
      }
    }
  }
  if (!empty_folders.empty()) {
    runtime.notice(
        fmt::format("{} of the folders, such as {}, are empty as if a drive were not mounted, so "
                    "their tracks stay; "
                    "`coverseek remove CATALOG FOLDER` drops them",
                    empty_folders.size(), empty_folders.begin()->string()));
  }
  std::ranges::sort(gone);  // one input folder may lie within another
  gone.erase(std::ranges::unique(gone).begin(), gone.end());
  std::map<std::string, Keys> lost;
  for (const std::vector<Source>& tracks : tracks_from(lock.store(), gone)) {
    for (const Source& track : tracks) {
      if (wanted(track)) lost[track.path].push_back(track.key);
    }
  }
  if (lost.empty()) return 0;
  if (!prune) {
    runtime.notice(
        fmt::format("{} of the catalog's files, such as {}, are gone; --prune drops their tracks",
                    lost.size(), lost.begin()->first));
    return 0;
  }
  std::size_t pruned = 0;
  TrackWriter writer(lock);
  writer.commit([&] {
    for (const auto& [path, keys] : lost) pruned += writer.unlink(path, keys);
  });
  return pruned;
}

void settle_replaced_files(const WriteLock& lock, const TrackWriter& writer,
                           const Runtime& runtime) {
  const auto notice = [&](const Keys& keys, const char* remark) {
    if (keys.empty()) return;
    runtime.notice(fmt::format("{} of the changed files, such as {}, {}", keys.size(),
                               track_entries(lock.store(), {keys.data(), 1})[0].track.id, remark));
  };
  notice(intersection(settle_changes(lock), writer.doubted()),
         "sound unlike what they were; they keep any imported vectors until the old music turns up "
         "in another file");
  if (writer.displaced().empty()) return;
  notice(difference(writer.displaced(), live_keys(lock.store())),
         "are other music now; any imported vectors stay with the old music, and return with it");
}

void notice_copies(const Store& store, const Discovery& found, bool any_added,
                   const Runtime& runtime) {
  const std::unordered_set<std::string_view> inputs(found.files.begin(), found.files.end());
  const auto is_input = [&](const std::string& path) { return inputs.contains(path); };
  std::vector<std::string> gone, there;
  for (const auto& paths : copied_files(store)) {
    if (std::ranges::none_of(paths, is_input)) continue;
    for (const std::string& path : paths) {
      if (!is_input(path)) (is_gone(path) ? gone : there).push_back(path);
    }
  }
  const auto notice = [&](const std::vector<std::string>& paths, const char* remark) {
    runtime.notice(fmt::format(
        "{} of the catalog's other tracks, such as {}, are copies of these{}; `coverseek "
        "remove CATALOG FOLDER` "
        "drops a folder's tracks",
        paths.size(), paths[0], remark));
  };
  if (!gone.empty()) notice(gone, ", and their files are gone");
  if (!there.empty() && any_added) notice(there, "");
}

}  // namespace coverseek
