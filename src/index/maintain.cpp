#include "coverseek/maintain.hpp"

#include <unordered_set>

#include "backend/context.hpp"
#include "base/fail.hpp"
#include "catalog/names.hpp"
#include "catalog/track_data.hpp"
#include "index/adder.hpp"
#include "index/track_vectors.hpp"
#include "input/data_set_names.hpp"

namespace coverseek {
namespace {

/// The id of the track that `name` names, or `name` if that is none or several.
std::string id_named(const Store& store, const std::string& name) try {
  const Keys keys = to_key_set(find_tracks(store, {&name, 1}));
  return keys.empty() ? name : track_entries(store, keys)[0].track.id;
} catch (const Error&) {
  return name;
}

/// The tracks that have neither chroma nor an imported vector.
Keys bare_tracks(const Store& store) try {
  Keys keys = keys_without_chroma(store);
  for (const DataSet& set : data_sets(store)) {
    if (set.imported) keys = TrackData(store, set).missing(keys);
  }
  return keys;
} catch (const Error&) {
  return {};  // one damaged set must not prevent the removal of another
}

/// Returns, for each of `keys`, its key in the target, or 0 if it was skipped.
Keys copy_tracks(const Store& source, const Keys& keys, Adder& target, const Runtime& runtime) {
  target.writer.expect_files(files_under(source, "/"), expected_id, runtime);
  Keys copies;
  const Progress progress(runtime, "merging tracks", keys.size());
  while (copies.size() < keys.size()) {
    auto some = std::span(keys).subspan(copies.size(),
                                        std::min<std::size_t>(4096, keys.size() - copies.size()));
    some = some.first(ChromaBatch(source, some, batch_beats).size());
    auto files = files_of(source, some);
    target.writer.commit([&] {
      for (auto own_files = files.begin(); Track & track : load_tracks(source, some)) {
        if (track.chroma.empty()) track.id = id_named(target.lock.store(), track.id);
        copies.push_back(
            target.count(track.id, [&] { return target.writer.copy(track, *own_files++); }));
      }
    });
    progress.reach(copies.size());
  }
  return copies;
}

/// Removed tracks are not merged, although they may only be on a drive that is away.
void notice_vectors_left_behind(const Store& source, const DataSet& set, const Keys& live,
                                const Runtime& runtime) {
  const Keys removed = retired_keys(source);
  if (removed.empty()) return;
  const TrackData data(source, set);
  const std::vector<const float*> merged = data.vectors_of(live), left = data.vectors_of(removed);
  std::unordered_set<const float*> lost(left.begin(), left.end());
  lost.erase(nullptr);
  for (const float* vector : merged) lost.erase(vector);
  if (lost.empty()) return;
  runtime.notice(
      fmt::format("{} of the vectors named '{}' belong to removed tracks, and stay in {} alone",
                  lost.size(), set.name, source.folder().string()));
}

/// `copies` has the key in the target of each of `keys`.
void copy_data(const Store& source, const DataSet& set, const Keys& keys, const Keys& copies,
               Adder& target, const Runtime& runtime) {
  const TrackData theirs(source, set);
  TrackData ours(target.lock.store(), set.ragged ? make_ragged(target.lock, set) : set);
  ours.stop_sharing();
  std::vector<Bytes> rows = theirs.rows_of(keys);
  const std::vector<Bytes> own_rows = ours.rows_of(copies);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (rows[i].data() == nullptr || (copies[i] != 0 && own_rows[i].data() == nullptr)) continue;
    if (set.imported && copies[i] != 0 && !std::ranges::equal(rows[i], own_rows[i])) {
      target.report.skipped.push_back(
          {track_entries(source, {&keys[i], 1})[0].track.id,
           fmt::format("the catalog has another vector for it under '{}'", set.name)});
    }
    rows[i] = {};
  }
  constexpr std::size_t batch_bytes = std::size_t{64} << 20;
  const Progress progress(runtime, "merging vectors", copies.size());
  for (std::size_t first = 0, end = 0; first < copies.size(); progress.reach(first = end)) {
    for (std::size_t bytes = 0; end < copies.size() && bytes < batch_bytes; ++end)
      bytes += rows[end].size();
    const auto batch = TrackRows::gather(ours.set(), std::span(copies).subspan(first, end - first),
                                         std::span(rows).subspan(first));
    target.lock.commit([&] { append_data(target.lock, ours.set(), batch); });
  }
}

}  // namespace

std::size_t remove_tracks(const Catalog& catalog, const Names& names, const Runtime& runtime) {
  const WriteLock lock = WriteLock::wait(catalog.store(), runtime);
  const Keys keys = find_tracks(lock.store(), names);
  std::vector<std::string> files;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (keys[i] != 0) continue;
    const auto under =
        names[i].empty() ? Names()
                         : files_under(lock.store(), path_id(std::filesystem::path(names[i]) / ""));
    if (under.empty()) fail("{}: has no track '{}'", lock.store().folder().string(), names[i]);
    files.insert(files.end(), under.begin(), under.end());
  }
  const std::size_t before = catalog.size();
  TrackWriter writer(lock);
  writer.commit([&] {
    for (const Key key : to_key_set(keys)) writer.retire(key);
    for (const std::string& path : files) writer.forget_file(path);
  });
  return before - catalog.size();
}

std::size_t remove_vectors(const Catalog& catalog, const std::string& model,
                           const Runtime& runtime) {
  if (model.empty()) fail<UsageError>("the model to remove has no name");
  const WriteLock lock = WriteLock::wait(catalog.store(), runtime);
  const auto sets_where = [&](const auto& fits) {
    std::vector<DataSet> sets = data_sets(lock.store());
    std::erase_if(sets, std::not_fn(fits));
    return sets;
  };
  // Imported vectors hide a model of the same name, as they do from `System::choose`.
  std::vector<DataSet> sets =
      sets_where([&](const DataSet& set) { return set.imported && set.name == model; });
  // A network's signatures go with its vectors.
  const auto is_of = [](const DataSet& set, const std::string& id) {
    return set.id == id || (set.ragged && set.id.starts_with(id + ','));
  };
  if (sets.empty())
    sets = sets_where([&](const DataSet& set) { return is_of(set, model) || set.name == model; });
  if (sets.empty()) {
    const std::string id = vector_set_of(System::choose(catalog, model)).id;
    sets = sets_where([&](const DataSet& set) { return is_of(set, id); });
  }
  for (const DataSet& set : sets) make_room_to_drop(lock, set);

  std::size_t removed = 0;
  TrackWriter writer(lock);
  writer.commit([&] {
    for (const DataSet& set : sets) {
      const std::size_t tracks = drop_data(lock, set);
      if (!set.ragged || sets.size() == 1) removed += tracks;
    }
    if (std::ranges::none_of(sets, &DataSet::imported)) return;
    for (const Key key : bare_tracks(lock.store())) writer.retire(key);
  });
  return removed;
}

AddReport merge(const Catalog& catalog, const Catalog& other, const Runtime& runtime) {
  const Store& source = other.store();
  if (std::filesystem::equivalent(catalog.store().folder(), source.folder())) {
    fail<UsageError>("{}: a catalog cannot be merged into itself", source.folder().string());
  }
  other.check(runtime);
  Adder target(catalog, runtime);
  const std::vector<DataSet> sets = data_sets(source);
  for (const DataSet& set : sets) series_of(catalog.store(), set);  // throws if the sizes differ

  const Keys keys = live_keys(source);
  const Keys copies = copy_tracks(source, keys, target, runtime);
  for (const DataSet& set : sets) {
    copy_data(source, set, keys, copies, target, runtime);
    if (set.imported) notice_vectors_left_behind(source, set, keys, runtime);
  }
  return std::move(target.report);
}

}  // namespace coverseek
