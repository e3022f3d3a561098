#pragma once

#include <string>
#include <vector>

#include "backend/rows.hpp"
#include "catalog/names.hpp"
#include "catalog/vector_sets.hpp"
#include "coverseek/model.hpp"

namespace coverseek {

VectorSet vector_set_of(const Model& model);

/// Those of the catalog's tracks, or of the named ones, that the model has or can make a vector
/// for.
Keys tracks_with_vectors(const Store& store, const Model& model, const std::optional<Names>& only);

bool can_embed(const Model& model, std::size_t beats);
/// Why it cannot.
std::string why_no_vector(const Model& model, std::size_t beats);

Keys keys_without_vectors(const Store& store, const Model& model, const Keys& keys);

/// Embeds and stores those of `keys` that have no stored vector. Returns how many those were.
std::size_t store_missing_vectors(const WriteLock& lock, const Model& model, const Keys& keys,
                                  const Runtime& runtime);

/// The same for every track and the default model, so that a search can follow an `add` at once.
void store_default_vectors(const WriteLock& lock, const Runtime& runtime);

/// A vector for each of some tracks. The missing ones are computed: into the catalog if it can be
/// written to without waiting, and else in memory.
class TrackVectors {
 public:
  /// `keys` are among `tracks_with_vectors`.
  TrackVectors(const Store& store, const Model& model, Keys keys, const Runtime& runtime);

  [[nodiscard]] const Keys& keys() const { return keys_; }
  /// In the order of the keys.
  [[nodiscard]] Rows rows() const { return {rows_, dimensions_}; }
  [[nodiscard]] const float* of(Key key) const { return rows_[position(keys_, key)]; }

 private:
  /// Maps the stored rows, and returns the keys that have none.
  Keys load(const Store& store, const Model& model);

  Keys keys_;
  std::size_t dimensions_;
  std::optional<StoredRows> stored_;
  Matrix<float> computed_;
  std::vector<const float*> rows_;
};

}  // namespace coverseek
