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

/// The vectors of some tracks: one for each, or under an imported set any number.
class TrackVectors {
 public:
  /// `data` has all of `keys`.
  TrackVectors(TrackData data, Keys keys, std::size_t dimensions);

  [[nodiscard]] const TrackData& data() const { return data_; }
  [[nodiscard]] const Keys& keys() const { return keys_; }
  /// In the order of the keys.
  [[nodiscard]] Rows rows() const { return {rows_, dimensions_, counts_}; }
  /// Segments × dimensions. It has no rows for any other track.
  [[nodiscard]] MatrixView<const float> segments_of(Key key) const {
    return contains(keys_, key) ? rows().track(position(keys_, key)) : MatrixView<const float>();
  }

 private:
  TrackData data_;
  Keys keys_;
  std::vector<const float*> rows_;
  std::vector<std::uint32_t> counts_;  // if the set is ragged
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
