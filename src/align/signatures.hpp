#pragma once

// From a network's vectors to the signatures of a track's sections, and to a query's views.
// Catalogs store signatures, so if they change, so must their version in index/embedding.cpp.

#include <span>
#include <vector>

#include "backend/sections.hpp"
#include "model/track_embedder.hpp"

namespace coverseek {

/// `vector` is a network's, at any scale.
Signature signature_of(std::span<const float> vector);

struct SignedTracks {
  Matrix<float> vectors;                ///< of each whole track
  std::vector<Signature> signatures;    ///< of each section of each track
  std::vector<std::uint32_t> sections;  ///< how many each track has
};

SignedTracks sign_tracks(std::span<const Chroma> tracks, TrackEmbedder& embed);

/// Makes queries ready for a `SequenceIndex`. That is always done on the CPU, so that an answer
/// does not depend on the device.
class QueryMaker {
 public:
  QueryMaker(const Model& network, const Runtime& runtime);

  /// `known` is empty, or has for each track any signatures that it has at its own tempo. Without
  /// `to_align`, the queries get no records.
  std::vector<QuerySections> operator()(std::span<const Chroma> tracks,
                                        std::span<const Bytes> known, bool to_align);

  /// A query that is known by its vector alone has only its own tempo.
  static QuerySections of_vector(std::span<const float> vector) {
    return {std::vector(tempo_count, signature_of(vector))};
  }

  [[nodiscard]] TrackEmbedder& embedder() { return embed_; }

 private:
  TrackEmbedder embed_;
};

}  // namespace coverseek
