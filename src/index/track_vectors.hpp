#pragma once

// A system's vectors in a catalog. This is where models and imported vectors part ways.

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "backend/rows.hpp"
#include "catalog/names.hpp"
#include "catalog/track_data.hpp"
#include "coverseek/system.hpp"

namespace coverseek {

DataSet vector_set_of(const System& system);

/// Those of the catalog's tracks, or of the named ones, that have a vector or can be given one.
Keys tracks_with_vectors(const Store& store, const System& system,
                         const std::optional<Names>& only);

/// Why a track of this many beats cannot be embedded, or empty if it can.
std::string why_no_vector(const System& system, std::size_t beats);

/// A vector for each of some tracks.
class TrackVectors {
 public:
  /// `data` has all of `keys`.
  TrackVectors(TrackData data, Keys keys, std::size_t dimensions)
      : data_(std::move(data)),
        keys_(std::move(keys)),
        rows_(data_.vectors_of(keys_)),
        dimensions_(dimensions) {}

  [[nodiscard]] const TrackData& data() const { return data_; }
  [[nodiscard]] const Keys& keys() const { return keys_; }
  /// In the order of the keys.
  [[nodiscard]] Rows rows() const { return {rows_, dimensions_}; }
  /// Null for any other track.
  [[nodiscard]] const float* of(Key key) const {
    const std::size_t row = position(keys_, key);
    return row < keys_.size() && keys_[row] == key ? rows_[row] : nullptr;
  }

 private:
  TrackData data_;
  Keys keys_;
  std::vector<const float*> rows_;
  std::size_t dimensions_;
};

/// Computes the missing vectors, as `ensure_data` does. `keys` are among `tracks_with_vectors`. A
/// model's vectors are looked for in `kept`, if there is one, and left there.
TrackVectors ensure_vectors(const Store& store, const System& system, Keys keys,
                            const Runtime& runtime, KeptData* kept = nullptr);

/// Saves time before `ensure_vectors` is called for several systems: it stores the missing vectors
/// of models that differ only in their chains, and pools each track once for all of them.
void embed_together(const Store& store, std::span<const System> systems, const Keys& keys,
                    const Runtime& runtime);

/// Gives a note if the queries' front ends are not the catalog's. With no queries, it gives one if
/// the catalog mixes front ends or the model was trained on another.
void notice_mixed_front_ends(const Store& store, const System& system, const Runtime& runtime,
                             const std::set<std::string>& queries = {});

}  // namespace coverseek
