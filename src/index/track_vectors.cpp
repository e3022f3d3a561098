#include "index/track_vectors.hpp"

#include <fmt/format.h>

#include "backend/context.hpp"
#include "base/fail.hpp"
#include "coverseek/limits.hpp"
#include "index/batches.hpp"
#include "model/parameters.hpp"

namespace coverseek {

VectorSet vector_set_of(const Model& model) {
  return {model.hash(), model.name(), model.is_imported(), model.dimensions()};
}

Keys tracks_with_vectors(const Store& store, const Model& model, const std::optional<Names>& only) {
  if (!model.is_imported()) return select_tracks(store, model.recipe().least_beats(), only);
  return StoredRows(store, vector_set_of(model)).among(select_tracks(store, 0, only));
}

bool can_embed(const Model& model, std::size_t beats) {
  return !model.is_imported() && beats >= model.recipe().least_beats() && beats <= limits::beats;
}

std::string why_no_vector(const Model& model, std::size_t beats) {
  if (model.is_imported())
    return fmt::format("has no vector among those imported as '{}'", model.name());
  if (beats > limits::beats)
    return fmt::format("has {} beats, and the limit is {}", beats, limits::beats);
  if (beats == 0) return "has no chroma";
  return fmt::format("has {} beats, fewer than the model's window of {}", beats,
                     model.recipe().window);
}

Keys keys_without_vectors(const Store& store, const Model& model, const Keys& keys) {
  return difference(keys, StoredRows(store, vector_set_of(model)).among(keys));
}

std::size_t store_missing_vectors(const WriteLock& lock, const Model& model, const Keys& keys,
                                  const Runtime& runtime) {
  const VectorSet set = vector_set_of(model);
  const Keys missing = keys_without_vectors(lock.store(), model, keys);
  if (missing.empty()) return 0;
  embed_batches(lock.store(), missing, make_plan(model.parameters()), runtime,
                [&](auto some, auto vectors) {
                  lock.commit([&] { append_vectors(lock, set, some, vectors); });
                });
  return missing.size();
}

void store_default_vectors(const WriteLock& lock, const Runtime& runtime) {
  static const Model model;
  store_missing_vectors(lock, model, tracks_with_vectors(lock.store(), model, {}), runtime);
}

TrackVectors::TrackVectors(const Store& store, const Model& model, Keys keys,
                           const Runtime& runtime)
    : keys_(std::move(keys)), dimensions_(model.dimensions()) {
  Keys missing = load(store, model);
  if (missing.empty()) return;
  if (model.is_imported()) fail("the vectors '{}' have been removed", model.name());
  if (const auto lock = WriteLock::attempt(store)) {
    store_missing_vectors(*lock, model, missing, runtime);
    load(store, model);
    return;
  }
  computed_ = embed_all(store, missing, make_plan(model.parameters()), runtime);
  for (std::size_t i = 0; i < missing.size(); ++i)
    rows_[position(keys_, missing[i])] = computed_[i].data();
}

Keys TrackVectors::load(const Store& store, const Model& model) {
  rows_ = stored_.emplace(store, vector_set_of(model)).rows_of(keys_);
  Keys missing;
  for (std::size_t i = 0; i < keys_.size(); ++i) {
    if (rows_[i] == nullptr) missing.push_back(keys_[i]);
  }
  return missing;
}

}  // namespace coverseek
