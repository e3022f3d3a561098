#include "index/track_vectors.hpp"

#include <map>

#include <fmt/format.h>

#include "base/fail.hpp"
#include "chroma/front_ends.hpp"
#include "coverseek/limits.hpp"
#include "index/embedding.hpp"
#include "model/parameters.hpp"

namespace coverseek {

DataSet vector_set_of(const System& system) {
  return system.is_imported() ? DataSet::of_import(system.imported_name(), system.dimensions())
                              : vector_set_of(system.model());
}

Keys tracks_with_vectors(const Store& store, const System& system,
                         const std::optional<Names>& only) {
  if (!system.is_imported())
    return select_tracks(store, system.model().recipe().least_beats(), only);
  const Keys keys = select_tracks(store, 0, only);
  return difference(keys, TrackData(store, vector_set_of(system)).missing(keys));
}

std::string why_no_vector(const System& system, std::size_t beats) {
  if (system.is_imported())
    return fmt::format("has no vector among those imported as '{}'", system.imported_name());
  if (beats > limits::beats)
    return fmt::format("has {} beats, and the limit is {}", beats, limits::beats);
  if (beats == 0) return "has no chroma";
  const Recipe& recipe = system.model().recipe();
  if (beats >= recipe.least_beats()) return "";
  return fmt::format("has {} beats, fewer than the model's window of {}", beats, recipe.window);
}

TrackVectors::TrackVectors(TrackData data, Keys keys, std::size_t dimensions)
    : data_(std::move(data)),
      keys_(std::move(keys)),
      rows_(data_.vectors_of(keys_)),
      dimensions_(dimensions) {
  if (!data_.set().ragged) return;
  for (const Bytes own : data_.rows_of(keys_))
    counts_.push_back(own.size() / data_.set().row_bytes());
}

TrackVectors ensure_vectors(const Store& store, const System& system, Keys keys,
                            const Runtime& runtime, KeptData* kept) {
  TrackData own(vector_set_of(system));
  TrackData& data = kept == nullptr || system.is_imported() ? own : (*kept)[own.set()];
  system.is_imported()
      ? data.map(store)
      : ensure_data(store, embedding({&system.model(), 1}, runtime), keys, data, runtime);
  TrackVectors vectors(data, std::move(keys), system.dimensions());
  if (std::ranges::count(vectors.rows().pointers, nullptr) > 0)
    fail("the vectors '{}' have been removed", system.name());
  return vectors;
}

void embed_together(const Store& store, std::span<const System> systems, const Keys& keys,
                    const Runtime& runtime) {
  if (systems.size() == 1) return;
  std::map<std::string, std::vector<Model>> by_pooling;
  std::set<std::string> hashes;
  for (const System& system : systems) {
    if (system.is_imported() || system.has_network()) continue;
    if (!hashes.insert(system.model().hash()).second) continue;
    if (TrackData(store, vector_set_of(system)).missing(keys).empty()) continue;
    by_pooling[hash_of(make_plan(system.model().parameters()).pooling())].push_back(system.model());
  }
  for (const auto& [pooling, models] : by_pooling) {
    if (models.size() == 1) continue;
    TrackData unstored(vector_set_of(models[0]));
    store_if_possible(store, embedding(models, runtime), keys, unstored, runtime);
  }
}

void notice_mixed_front_ends(const Store& store, const System& system, const Runtime& runtime,
                             const std::set<std::string>& queries) {
  std::set<std::string> own;
  for (const auto& [name, tracks] : front_end_counts(store)) own.insert(name);
  own.erase("");
  // A network has learned from many kinds of chroma, and is meant to compare them.
  if (system.is_imported() || system.has_network() || own.empty()) return;

  const auto joined = [](const auto& names) { return fmt::to_string(fmt::join(names, " and ")); };
  const auto notice = [&](std::string_view whose, const auto& names) {
    if (std::ranges::all_of(names, [&](const auto& name) { return own.contains(name); })) return;
    runtime.notice(fmt::format("{} chroma came from {} and the catalog's from {}; {}", whose,
                               joined(names), joined(own), incomparable));
  };
  if (!queries.empty()) return notice("the query's", queries);
  notice("the model's training", system.model().provenance().front_ends);
  if (own.size() > 1)
    runtime.notice(fmt::format("the catalog mixes chroma from {}; {}", joined(own), incomparable));
}

}  // namespace coverseek
