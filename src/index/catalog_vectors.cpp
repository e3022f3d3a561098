#include "backend/context.hpp"
#include "coverseek/vectors.hpp"
#include "index/front_ends.hpp"
#include "index/track_vectors.hpp"

namespace coverseek {

NamedVectors catalog_vectors(const Catalog& catalog, const Model& model,
                             const std::optional<Names>& only, const Runtime& runtime) {
  const Store& store = catalog.store();
  if (only) find_listed(store, *only, "tracks of --only", runtime);
  notice_mixed_front_ends(store, model, runtime);
  const TrackVectors source(store, model, tracks_with_vectors(store, model, only), runtime);
  const Keys keys = ordered_by_id(store, source.keys());
  NamedVectors found{{}, {keys.size(), model.dimensions()}};
  for_each_batch(keys, 1 << 14, runtime, "reading vectors", [&](auto some) {
    for (TrackEntry& entry : track_entries(store, some)) {
      const std::size_t row = found.ids.size();
      std::copy_n(source.of(keys[row]), model.dimensions(), found.vectors[row].begin());
      found.ids.push_back(std::move(entry.id));
    }
  });
  return found;
}

}  // namespace coverseek
