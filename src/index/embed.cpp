#include "coverseek/embed.hpp"

#include "base/fail.hpp"
#include "base/npy.hpp"
#include "base/output_file.hpp"
#include "catalog/labels.hpp"
#include "coverseek/text.hpp"
#include "coverseek/vectors.hpp"
#include "index/embedding.hpp"
#include "index/sections.hpp"
#include "index/track_vectors.hpp"
#include "model/parameters.hpp"

namespace coverseek {
namespace {

Keys chosen_tracks(const Store& store, const System& system, const std::optional<Names>& only,
                   const Runtime& runtime) {
  if (only) find_listed(store, *only, "tracks of --only", runtime);
  notice_mixed_front_ends(store, system, runtime);
  return tracks_with_vectors(store, system, only);
}

void export_vectors(const Store& store, const TrackVectors& vectors,
                    const std::filesystem::path& path) {
  TrackLabels labels(store, vectors.keys());
  const std::vector<std::uint32_t> rows = labels.rows_by_id();
  const std::size_t shape[] = {segment_starts(vectors.rows()).back(), vectors.rows().dimensions};
  std::string ids;
  for (const std::uint32_t row : rows) {
    std::string id = valid_utf8(labels[row].id);
    std::ranges::replace_if(id, [](char c) { return c == '\n' || c == '\r'; }, '?');
    for (std::size_t i = 0; i < vectors.rows().segments(row); ++i) (ids += id) += '\n';
  }
  write_vectors(path, ids, [&](const Writer& write) {
    write(bytes_of(npy_header("<f4", shape)));
    for (const std::uint32_t row : rows) write(bytes_of(vectors.rows().track(row).values()));
  });
}

}  // namespace

EmbedReport embed(const Catalog& catalog, const System& system, const EmbedOptions& options,
                  const Runtime& runtime) {
  const Store& store = catalog.store();
  if (options.output) check_output(*options.output, OutputKind::vectors);
  const Keys keys = chosen_tracks(store, system, options.only, runtime);
  EmbedReport report;
  report.dropped = select_tracks(store, 0, options.only).size() - keys.size();
  const auto lacks = [&](const Derivation& data) {
    return std::ranges::any_of(data.sets, [&](const DataSet& set) {
      return !TrackData(store, set).missing(keys).empty();
    });
  };
  if (options.output) {  // for which a catalog that is read-only or busy is no obstacle
    report.embedded = TrackData(store, vector_set_of(system)).missing(keys).size();
    export_vectors(store, ensure_vectors(store, system, keys, runtime), *options.output);
  } else if (!system.is_imported()) {
    const auto complete = [&](const Derivation& data) {
      return lacks(data) ? store_missing(WriteLock::wait(store, runtime), data, keys, runtime) : 0;
    };
    report.embedded = complete(embedding({&system.model(), 1}, runtime));
    if (system.has_network()) report.prepared = complete(harmonies(runtime));
  }
  report.cached = keys.size() - report.embedded;
  report.device = runtime.device();
  return report;
}

Matrix<float> embed(std::span<const Chroma> tracks, const Model& model, const Runtime& runtime) {
  const System system(model);
  for (std::size_t i = 0; i < tracks.size(); ++i) {
    if (const std::string reason = why_no_vector(system, tracks[i].size()); !reason.empty())
      fail("track {} {}", i, reason);
  }
  const Progress progress(runtime, "embedding", tracks.size());
  Matrix<float> vectors = TrackEmbedder(make_plan(model.parameters()), runtime)(tracks);
  progress.reach(tracks.size());
  return vectors;
}

NamedVectors catalog_vectors(const Catalog& catalog, const System& system,
                             const std::optional<Names>& only, const Runtime& runtime) {
  const Store& store = catalog.store();
  const TrackVectors source =
      ensure_vectors(store, system, chosen_tracks(store, system, only, runtime), runtime);
  TrackLabels labels(store, source.keys());
  NamedVectors found{{}, {segment_starts(source.rows()).back(), system.dimensions()}};
  for (const std::uint32_t row : labels.rows_by_id()) {
    const MatrixView<const float> own = source.rows().track(row);
    std::ranges::copy(own.values(), found.vectors[found.ids.size()].data());
    found.ids.insert(found.ids.end(), own.rows(), std::string(labels[row].id));
  }
  return found;
}

}  // namespace coverseek
