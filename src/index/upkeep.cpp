#include "index/upkeep.hpp"

#include <set>
#include <unordered_set>

#include "base/fail.hpp"
#include "catalog/recordings.hpp"
#include "coverseek/compare.hpp"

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

/// Splits a recording after the oldest of its live chroma that does not sound like the next.
/// Returns whether there was any.
bool split_if_unlike(const WriteLock& lock, const std::vector<RecordingTrack>& tracks) {
  std::vector<std::uint64_t> history;  // the fingerprints, as they first appeared
  std::vector<Key> live;               // a live track for each, or 0
  const auto age = [&](const RecordingTrack& track) -> std::size_t {
    return std::ranges::find(history, track.fingerprint) - history.begin();
  };
  for (const RecordingTrack& track : tracks) {
    if (age(track) == history.size()) history.push_back(track.fingerprint);
    live.resize(history.size());
    if (track.live && !track.path.empty()) live[age(track)] = track.key;
  }
  for (std::size_t older = 0, newer = 1; newer < live.size(); ++newer) {
    if (live[newer] == 0) continue;
    if (live[older] != 0) {
      const std::vector<Track> both =
          load_tracks(lock.store(), std::array{live[older], live[newer]});
      if (compare(both[0], both[1], Runtime({.device = Device::cpu, .threads = 1}))
              .alignment.verdict != Verdict::copy) {
        Keys later;
        for (const RecordingTrack& track : tracks) {
          if (age(track) > older) later.push_back(track.key);
        }
        split_recording(lock, later);
        return true;
      }
    }
    older = newer;
  }
  return false;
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
      if (present.contains(path) || !is_gone(path)) continue;
      const auto empty = empty_folder_around(path);
      empty ? void(empty_folders.insert(*empty)) : gone.push_back(path);
    }
  }
  if (!empty_folders.empty()) {
    runtime.notice(
        fmt::format("{} of the folders, such as {}, are empty as if a drive were not mounted, so "
                    "their tracks stay; "
                    "`coverseek remove CATALOG FOLDER` drops them",
                    empty_folders.size(), empty_folders.begin()->string()));
  }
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

void separate_recordings(const WriteLock& lock) {
  for (bool any_split = true; std::exchange(any_split, false);) {
    const auto recordings = shared_recordings(lock.store());
    if (recordings.empty()) return;
    lock.commit([&] {
      for (const auto& tracks : recordings) any_split = split_if_unlike(lock, tracks) || any_split;
    });
  }
}

void notice_copies(const Store& store, const Discovery& found, bool any_added,
                   const Runtime& runtime) {
  const std::unordered_set<std::string_view> inputs(found.files.begin(), found.files.end());
  const auto is_input = [&](const RecordingTrack& track) { return inputs.contains(track.path); };
  std::vector<std::string> gone, there;
  for (const auto& tracks : shared_recordings(store)) {
    if (std::ranges::none_of(tracks, is_input)) continue;
    for (const RecordingTrack& track : tracks) {
      if (track.live && !track.path.empty() && !is_input(track))
        (is_gone(track.path) ? gone : there).push_back(track.path);
    }
  }
  const auto notice = [&](const std::vector<std::string>& paths, const char* remark) {
    runtime.notice(
        fmt::format("{} other tracks of the catalog, such as {}, are copies of these{}; `coverseek "
                    "remove CATALOG FOLDER` "
                    "drops a folder's tracks",
                    paths.size(), paths[0], remark));
  };
  if (!gone.empty()) notice(gone, ", and their files are gone");
  if (!there.empty() && any_added) notice(there, "");
}

}  // namespace coverseek
