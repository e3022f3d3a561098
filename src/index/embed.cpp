#include "coverseek/embed.hpp"

#include "backend/context.hpp"
#include "base/fail.hpp"
#include "base/npy.hpp"
#include "base/output_file.hpp"
#include "index/batches.hpp"
#include "index/front_ends.hpp"
#include "index/track_vectors.hpp"
#include "model/parameters.hpp"

namespace coverseek {
namespace {

void export_vectors(const Store& store, const TrackVectors& vectors,
                    const std::filesystem::path& path, const Runtime& runtime) {
  const Keys keys = ordered_by_id(store, vectors.keys());
  const std::size_t shape[] = {keys.size(), vectors.rows().dimensions};
  write_output(path, OutputKind::vectors, [&](const Writer& write) {
    write(bytes_of(npy_header("<f4", shape)));
    for (const Key key : keys) write(bytes_of(std::span(vectors.of(key), shape[1])));
  });
  write_output(ids_file_of(path), OutputKind::ids, [&](const Writer& write) {
    for_each_batch(keys, 1 << 14, runtime, "writing ids", [&](auto some) {
      for (TrackEntry& entry : track_entries(store, some)) {
        std::ranges::replace_if(entry.id, [](char c) { return c == '\n' || c == '\r'; }, '?');
        write(bytes_of(entry.id + '\n'));
      }
    });
  });
}

}  // namespace

std::filesystem::path ids_file_of(std::filesystem::path output) {
  return output.extension() == ".npy" ? output.replace_extension(".ids.txt") : output += ".ids.txt";
}

EmbedReport embed(const Catalog& catalog, const Model& model, const EmbedOptions& options,
                  const Runtime& runtime) {
  const Store& store = catalog.store();
  if (options.output) check_output(*options.output, OutputKind::vectors);
  if (options.only) find_listed(store, *options.only, "tracks of --only", runtime);
  notice_mixed_front_ends(store, model, runtime);
  const Keys keys = tracks_with_vectors(store, model, options.only);
  EmbedReport report;
  report.dropped = select_tracks(store, 0, options.only).size() - keys.size();
  report.embedded = keys_without_vectors(store, model, keys).size();
  // With an output, a catalog that is read-only or busy is no obstacle.
  if (report.embedded > 0 && !options.output) {
    report.embedded = store_missing_vectors(WriteLock::wait(store, runtime), model, keys, runtime);
  }
  if (options.output)
    export_vectors(store, {store, model, keys, runtime}, *options.output, runtime);
  report.cached = keys.size() - report.embedded;
  report.device = runtime.device();
  return report;
}

Matrix<float> embed(std::span<const Chroma> tracks, const Model& model, const Runtime& runtime) {
  for (std::size_t i = 0; i < tracks.size(); ++i) {
    const std::size_t beats = tracks[i].size();
    if (!can_embed(model, beats)) fail("track {} {}", i, why_no_vector(model, beats));
  }
  if (tracks.empty()) return {0, model.dimensions()};
  return TrackEmbedder(make_plan(model.parameters()), tracks.size(), runtime)(tracks);
}

}  // namespace coverseek
