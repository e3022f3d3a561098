#include <numeric>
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
#include "index/distance_matrix.hpp"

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

/// Throws unless the array holds embeddings, and has rows for exactly this many ids.
void check_shape(const VectorArray& array, std::size_t ids) {
  constexpr std::string_view use_eval = "to score it, use `coverseek eval --distances`";
  if (!array.segments && compares_tracks(array)) {
    fail(
        "this {} × {} matrix holds distances or similarities between tracks, not embeddings; {} "
        "(if they are embeddings, give them as tracks × 1 × dimensions)",
        array.rows, array.columns, use_eval);
  }
  if (array.segments == 0) fail("the tracks have no segments");
  if (!array.segments && ids != array.rows &&
      (ids == array.columns || ids == array.rows + array.columns)) {
    fail(
        "there are {} ids for {} vectors of {} dimensions; is it a matrix of distances from "
        "queries to references? Then, {}",
        ids, array.rows, array.columns, use_eval);
  }
  check_dimensions(array.columns);
  if (ids * array.segments.value_or(1) == array.rows) return;
  if (!array.segments) fail("there are {} ids for {} vectors", ids, array.rows);
  fail("there are {} ids for {} tracks of {} segments", ids, array.rows / *array.segments,
       *array.segments);
}

struct ImportedTrack {
  std::string_view id;
  Key key;                        ///< 0 for a new track
  std::vector<std::size_t> rows;  ///< of the array, without the padding
};

/// In the order of their first ids. Throws if two different ids name one track.
std::vector<ImportedTrack> imported_tracks(const Store& store, const Names& ids,
                                           const VectorArray& array, const Runtime& runtime) {
  const Keys keys = find_tracks(store, ids);
  const std::vector<bool> padding = find_padding(array, runtime);
  std::vector<ImportedTrack> tracks;
  std::unordered_map<std::string_view, std::size_t> by_id;
  std::unordered_map<Key, std::size_t> by_key;
  std::string_view repeated;
  for (std::size_t i = 0, row = 0; i < ids.size(); ++i) {
    if (ids[i].empty()) fail("row {} has no id", i);
    const std::size_t place = keys[i] == 0
                                  ? by_id.try_emplace(ids[i], tracks.size()).first->second
                                  : by_key.try_emplace(keys[i], tracks.size()).first->second;
    if (place < tracks.size() && repeated.empty()) repeated = ids[i];
    if (place == tracks.size()) tracks.push_back({ids[i], keys[i]});
    ImportedTrack& track = tracks[place];
    if (track.id != ids[i]) {
      fail(
          "rows {} and {} are both for one track, as '{}' and '{}'; to give it several vectors, "
          "repeat one id",
          std::ranges::find(ids, track.id) - ids.begin(), i, track.id, ids[i]);
    }
    for (const std::size_t end = row + array.rows_of_id(i); row < end; ++row) {
      if (!padding[row]) track.rows.push_back(row);
    }
    if (track.rows.size() > limits::segments)
      fail("the track '{}' has more than {} vectors, which is the limit", ids[i], limits::segments);
  }
  if (!repeated.empty()) {
    runtime.notice(fmt::format(
        "the {} ids name {} tracks; one whose id is repeated, such as '{}', has several vectors",
        ids.size(), tracks.size(), repeated));
  }
  return tracks;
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

void notice_strangers(const Store& store, std::span<const ImportedTrack> tracks,
                      const Runtime& runtime) {
  const auto stranger = std::ranges::find(tracks, 0, &ImportedTrack::key);
  if (stranger == tracks.end() || !has_chroma(store)) return;
  runtime.notice(
      fmt::format("{} of the {} ids, such as '{}', name no track, and become tracks without chroma",
                  std::ranges::count(tracks, 0, &ImportedTrack::key), tracks.size(), stranger->id));
}

/// Reads the tracks' vectors, and stores those that the catalog does not have yet.
AddReport store_imported(const WriteLock& lock, const DataSet& set, const VectorArray& array,
                         std::span<const ImportedTrack> tracks, std::span<const Bytes> old_rows,
                         const Runtime& runtime) {
  TrackWriter writer(lock);
  AddReport report;
  const std::size_t batch_rows = batch_tracks(set.row_bytes());
  std::vector<float> own;
  const Progress progress(runtime, "importing vectors", tracks.size());
  for (std::size_t next = 0; next < tracks.size(); progress.reach(next)) {
    writer.commit([&] {
      std::vector<std::uint32_t> index;
      std::vector<float> values;
      values.reserve(std::min(batch_rows, array.rows) * set.columns);
      for (std::size_t rows_read = 0; next < tracks.size() && rows_read < batch_rows; ++next) {
        const auto& [id, key, rows] = tracks[next];
        rows_read += rows.size();
        own.resize(rows.size() * set.columns);
        for (std::size_t i = 0; i < rows.size(); ++i)
          array.read(rows[i], std::span(own).subspan(i * set.columns, set.columns));

        if (own.empty() || !is_finite(own)) {
          report.skipped.push_back({std::string(id), "its vector is not finite in float32"});
        } else if (std::ranges::equal(own, values_in<float>(old_rows[next]))) {
          ++report.unchanged;
        } else {
          ++report.added;
          report.updated += old_rows[next].empty() ? 0 : 1;
          values.insert(values.end(), own.begin(), own.end());
          index.push_back(key != 0 ? key : writer.put({.id = std::string(id)}, "").key);
          if (set.ragged) index.push_back(rows.size());
        }
      }
      append_data(lock, set, {bytes_of(values), index});
    });
  }
  return report;
}

/// The array has rows for exactly these ids.
AddReport import_array(const Catalog& catalog, const std::string& name, const Names& ids,
                       const VectorArray& array, const Runtime& runtime) {
  check_name(name);
  const WriteLock lock = WriteLock::wait(catalog.store(), runtime);
  const std::vector<ImportedTrack> tracks = imported_tracks(lock.store(), ids, array, runtime);
  const bool ragged = std::ranges::any_of(tracks, [](auto& own) { return own.rows.size() > 1; });
  const DataSet set = DataSet::of_import(name, array.columns);
  TrackData stored(lock.store(), ragged ? make_ragged(lock, set) : set);
  stored.stop_sharing();

  Keys keys(tracks.size());
  std::ranges::transform(tracks, keys.begin(), &ImportedTrack::key);
  notice_strangers(lock.store(), tracks, runtime);
  notice_changed_files(lock.store(), keys, runtime);

  AddReport report =
      store_imported(lock, stored.set(), array, tracks, stored.rows_of(keys), runtime);
  if (report.updated > 0) {
    runtime.notice(
        fmt::format("{} of the vectors named '{}' are replaced; another name keeps a set apart",
                    report.updated, name));
  }
  return report;
}

AddReport import_matrix(const Catalog& catalog, const std::string& name, const Names& ids,
                        MatrixView<const float> vectors, std::optional<std::size_t> segments,
                        const Runtime& runtime) {
  const VectorArray array(vectors, segments);
  check_shape(array, ids.size());
  return import_array(catalog, name, ids, array, runtime);
}

SegmentVectors read_array(const std::filesystem::path& path, bool may_have_segments) {
  return about(path, [&] {
    const MappedFile file(path);
    const NpyMatrix array(file.bytes(), may_have_segments);
    check_dimensions(array.columns());
    return SegmentVectors{copy_of<float>(array, array.rows(), array.columns()),
                          array.shape().size() == 3 ? array.shape()[1] : 1};
  });
}

}  // namespace

Matrix<float> read_vectors(const std::filesystem::path& path) {
  return read_array(path, false).vectors;
}

SegmentVectors read_segments(const std::filesystem::path& path) { return read_array(path, true); }

AddReport import_vectors(const Catalog& catalog, const std::string& name, const Names& ids,
                         MatrixView<const float> vectors, const Runtime& runtime) {
  return import_matrix(catalog, name, ids, vectors, std::nullopt, runtime);
}

AddReport import_segments(const Catalog& catalog, const std::string& name, const Names& ids,
                          MatrixView<const float> vectors, std::size_t segments,
                          const Runtime& runtime) {
  return import_matrix(catalog, name, ids, vectors, segments, runtime);
}

AddReport import_segments(const Catalog& catalog, const std::string& name, const Names& ids,
                          MatrixView<const float> vectors, std::span<const std::size_t> counts,
                          const Runtime& runtime) {
  if (counts.size() != ids.size())
    fail<UsageError>("there are {} ids for {} matrices", ids.size(), counts.size());
  if (const std::size_t rows = std::reduce(counts.begin(), counts.end()); rows != vectors.rows())
    fail<UsageError>("there are {} vectors for {} segments", vectors.rows(), rows);
  if (const auto empty = std::ranges::find(counts, 0); empty != counts.end())
    fail("{}: its matrix has no rows", ids[empty - counts.begin()]);
  check_dimensions(vectors.columns());
  VectorArray array(vectors, std::nullopt);
  array.counts = counts;
  return import_array(catalog, name, ids, array, runtime);
}

AddReport import_vector_file(const Catalog& catalog, const std::string& name, const Names& ids,
                             const std::filesystem::path& path, const Runtime& runtime) {
  const MappedFile file = about(path, [&] { return MappedFile(path); });
  const VectorArray array = about(path, [&] {
    const NpyMatrix matrix(file.bytes(), true);
    const auto& shape = matrix.shape();
    VectorArray found(matrix, matrix.rows(), matrix.columns(),
                      shape.size() == 3 ? std::optional(shape[1]) : std::nullopt);
    check_shape(found, ids.size());
    return found;
  });
  return import_array(catalog, name, ids, array, runtime);
}

}  // namespace coverseek
