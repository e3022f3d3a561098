#include "coverseek/maintain.hpp"

#include "backend/context.hpp"
#include "base/fail.hpp"
#include "catalog/names.hpp"
#include "catalog/vector_sets.hpp"
#include "index/outcomes.hpp"
#include "input/data_set_names.hpp"

namespace coverseek {
namespace {

/// The id of the track that `name` names, or `name` if that is none or several.
std::string id_named(const Store& store, const std::string& name) try {
  const Keys keys = to_key_set(find_tracks(store, {&name, 1}));
  return keys.empty() ? name : track_entries(store, keys)[0].id;
} catch (const Error&) {
  return name;
}

/// The tracks that have neither chroma nor an imported vector.
Keys bare_tracks(const Store& store) try {
  Keys keys = difference(live_keys(store), live_keys(store, 1));
  for (const VectorSet& set : vector_sets(store)) {
    if (set.imported) keys = difference(keys, StoredRows(store, set).among(keys));
  }
  return keys;
} catch (const Error&) {
  return {};  // one damaged set must not prevent the removal of another
}

/// Returns, for each of `keys`, its key in the target, or 0 if it was skipped.
Keys copy_tracks(const Store& source, const Keys& keys, const WriteLock& target, AddReport& report,
                 const Runtime& runtime) {
  TrackWriter writer(target);
  writer.expect_files(source.db().column<std::string>("SELECT DISTINCT path FROM sources"),
                      expected_id, runtime);
  Keys copies;
  for_each_batch(keys, 4096, runtime, "merging tracks", [&](auto some) {
    const ChromaBatch batch(source, some);
    const auto files = files_of(source, some);
    writer.commit([&] {
      for (std::size_t i = 0; i < some.size(); ++i) {
        Track track = batch.track(i);
        if (track.chroma.empty()) track.id = id_named(target.store(), track.id);
        copies.push_back(
            count_outcome(track.id, report, [&] { return writer.copy(track, files[i]); }));
      }
    });
  });
  return copies;
}

void copy_vectors(const Store& source, const VectorSet& set, const Keys& keys, const Keys& copies,
                  const WriteLock& target, AddReport& report, const Runtime& runtime) {
  const StoredRows theirs(source, set);
  const StoredRows ours(target.store(), set);
  const auto their_rows = theirs.rows_of(keys);
  const Keys known = to_key_set(copies);
  const auto our_rows = ours.rows_of(known);
  const std::size_t floats = set.dimensions;

  std::vector<std::size_t> wanted;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (their_rows[i] == nullptr || copies[i] == 0) continue;
    const float* own = our_rows[position(known, copies[i])];
    if (own == nullptr) {
      wanted.push_back(i);
    } else if (set.imported && !std::equal(own, own + floats, their_rows[i])) {
      report.skipped.push_back(
          {track_entries(source, {&keys[i], 1})[0].id,
           fmt::format("the catalog has another vector for it under '{}'", set.name)});
    }
  }
  const std::size_t batch_rows = rows_per_batch(set.dimensions);
  for_each_batch(wanted, batch_rows, runtime, "merging vectors", [&](auto batch) {
    Keys batch_keys;
    Matrix<float> rows(batch.size(), floats);
    for (const std::size_t i : batch) {
      std::copy_n(their_rows[i], floats, rows[batch_keys.size()].begin());
      batch_keys.push_back(copies[i]);
    }
    target.commit([&] { append_vectors(target, set, batch_keys, rows); });
  });
}

}  // namespace

std::size_t remove_tracks(const Catalog& catalog, const Names& names, const Runtime& runtime) {
  const WriteLock lock = WriteLock::wait(catalog.store(), runtime);
  const Keys keys = to_key_set(require_tracks(lock.store(), names));
  TrackWriter writer(lock);
  writer.commit([&] {
    for (const Key key : keys) writer.retire(key);
  });
  return keys.size();
}

std::size_t remove_vectors(const Catalog& catalog, const std::string& model,
                           const Runtime& runtime) {
  if (model.empty()) fail<UsageError>("the model to remove has no name");
  const WriteLock lock = WriteLock::wait(catalog.store(), runtime);
  const auto sets_named = [&](const std::string& name) {
    std::vector<VectorSet> sets = vector_sets(lock.store());
    std::erase_if(sets,
                  [&](const VectorSet& set) { return set.model != name && set.name != name; });
    return sets;
  };
  std::vector<VectorSet> sets = sets_named(model);
  if (sets.empty()) sets = sets_named(Model::choose(catalog, model).hash());

  std::size_t removed = 0;
  TrackWriter writer(lock);
  writer.commit([&] {
    for (const VectorSet& set : sets) removed += drop_vectors(lock, set);
    if (std::ranges::none_of(sets, &VectorSet::imported)) return;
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
  const WriteLock lock = WriteLock::wait(catalog.store(), runtime);
  const std::vector<VectorSet> sets = vector_sets(source);
  for (const VectorSet& set : sets) series_of(lock.store(), set);  // throws if the sizes differ

  AddReport report;
  const Keys keys = live_keys(source);
  const Keys copies = copy_tracks(source, keys, lock, report, runtime);
  for (const VectorSet& set : sets) copy_vectors(source, set, keys, copies, lock, report, runtime);
  return report;
}

}  // namespace coverseek
