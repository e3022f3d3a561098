#include <unordered_map>

#include "backend/context.hpp"
#include "base/fail.hpp"
#include "base/npy.hpp"
#include "catalog/names.hpp"
#include "catalog/track_data.hpp"
#include "catalog/track_writer.hpp"
#include "coverseek/limits.hpp"
#include "coverseek/recipe.hpp"
#include "coverseek/vectors.hpp"

namespace coverseek {
namespace {

void check_dimensions(std::size_t dimensions) {
  if (dimensions == 0 || dimensions > limits::dimensions) {
    fail("the vectors have {} dimensions, and the limit is 1 to {}", dimensions,
         limits::dimensions);
  }
}

void check_name(const std::string& name) {
  const auto methods = Recipe::methods();
  if (name.empty()) fail<UsageError>("imported vectors need a name");
  if (name.find(',') != name.npos || std::ranges::find(methods, name) != methods.end()) {
    fail<UsageError>("imported vectors cannot be named '{}', which would read as a recipe", name);
  }
}

/// The track of each id, or 0 for a new one. Throws if two rows are for one track.
Keys tracks_of_rows(const Store& store, const Names& ids) {
  Keys keys = find_tracks(store, ids);
  std::unordered_map<std::string_view, std::size_t> by_id;
  std::unordered_map<Key, std::size_t> by_key;
  for (std::size_t row = 0; row < ids.size(); ++row) {
    if (ids[row].empty()) fail("row {} has no id", row);
    const std::size_t first = keys[row] == 0 ? by_id.try_emplace(ids[row], row).first->second
                                             : by_key.try_emplace(keys[row], row).first->second;
    if (first != row) fail("rows {} and {} are both for the track '{}'", first, row, ids[row]);
  }
  return keys;
}

/// A name means the track that the catalog has under it, which need not be what is in the file now.
void notice_changed_files(const Store& store, const Keys& keys, const Runtime& runtime) {
  Names changed;
  for (const std::vector<Source>& files : files_of(store, to_key_set(keys))) {
    for (const Source& file : files) {
      if (file_kind(file.path) == FileKind::hdf5) continue;  // whose tracks have their own ids
      if (Stamp::of(file.path).value_or(file.stamp).size_and_time() != file.stamp.size_and_time())
        changed.push_back(file.path);
    }
  }
  if (changed.empty()) return;
  runtime.notice(fmt::format(
      "{} of the files, such as {}, have changed since they were added, and the vectors go to the "
      "music that they held then; if that is wrong, add them and import again",
      changed.size(), changed[0]));
}

}  // namespace

Matrix<float> read_vectors(const std::filesystem::path& path) {
  return about(path, [&] {
    const MappedFile file(path);
    const NpyMatrix array(file.bytes());
    check_dimensions(array.columns());
    return copy_of<float>(array, array.rows(), array.columns());
  });
}

AddReport import_vectors(const Catalog& catalog, const std::string& name, const Names& ids,
                         MatrixView<const float> vectors, const Runtime& runtime) {
  check_name(name);
  check_dimensions(vectors.columns());
  if (ids.size() != vectors.rows())
    fail("there are {} ids for {} vectors", ids.size(), vectors.rows());
  const WriteLock lock = WriteLock::wait(catalog.store(), runtime);
  const DataSet set = DataSet::of_import(name, vectors.columns());
  const Keys keys = tracks_of_rows(lock.store(), ids);
  TrackData stored(lock.store(), set);
  stored.stop_sharing();
  const std::vector<const float*> old_rows = stored.vectors_of(keys);

  const auto stranger = std::ranges::find(keys, 0);
  if (stranger != keys.end() && has_chroma(lock.store())) {
    runtime.notice(fmt::format(
        "{} of the {} ids, such as '{}', name no track, and become tracks without chroma",
        std::ranges::count(keys, 0), keys.size(), ids[stranger - keys.begin()]));
  }

  notice_changed_files(lock.store(), keys, runtime);

  TrackWriter writer(lock);
  AddReport report;
  std::size_t row = 0;
  for_each_batch(ids, batch_tracks(set.row_bytes()), runtime, "importing vectors", [&](auto batch) {
    writer.commit([&] {
      Keys changed;
      std::vector<float> values;
      values.reserve(batch.size() * set.columns);
      for (const std::string& id : batch) {
        const Key key = keys[row];
        const float* old = old_rows[row];
        const auto vector = vectors[row++];
        if (!is_finite(vector)) {
          report.skipped.push_back({id, "its vector is not finite in float32"});
        } else if (old != nullptr && std::equal(vector.begin(), vector.end(), old)) {
          ++report.unchanged;
        } else {
          ++report.added;
          report.updated += old != nullptr ? 1 : 0;
          values.insert(values.end(), vector.begin(), vector.end());
          changed.push_back(key != 0 ? key : writer.put({.id = id}, "").key);
        }
      }
      append_data(lock, set, {bytes_of(values), changed});
    });
  });
  if (report.updated > 0) {
    runtime.notice(
        fmt::format("{} of the vectors named '{}' are replaced; another name keeps a set apart",
                    report.updated, name));
  }
  return report;
}

}  // namespace coverseek
