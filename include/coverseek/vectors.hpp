#pragma once

// Vectors in and out of a catalog. Other systems' embeddings can be searched and evaluated too.

#include <filesystem>
#include <span>
#include <string>

#include "coverseek/add.hpp"
#include "coverseek/system.hpp"

namespace coverseek {

/// A matrix of float16, float32 or float64 from an .npy file, as float32.
Matrix<float> read_vectors(const std::filesystem::path& path);

struct SegmentVectors {
  Matrix<float> vectors;
  std::size_t segments = 1;  ///< how many consecutive rows each track has
};

/// The same for a matrix, or for an array of tracks × segments × dimensions.
SegmentVectors read_segments(const std::filesystem::path& path);

/// Keeps row i of `vectors` as a vector of track `ids[i]` under the model `name`. A track whose id
/// is repeated has several, one for each of its segments. They replace all that it had. An id that
/// names no track becomes one, without chroma.
///
/// Rows that are all NaN are padding. A track with any other value that is not finite, or with
/// nothing but padding, is skipped. A matrix of distances between the tracks is refused.
AddReport import_vectors(const Catalog& catalog, const std::string& name, const Names& ids,
                         MatrixView<const float> vectors, const Runtime& runtime = Runtime());

/// The same for an array of tracks × `segments` × dimensions, where `vectors` has `segments`
/// consecutive rows for each id. Rows of zeros are padding too, if none is NaN and they only ever
/// come last in a track.
AddReport import_segments(const Catalog& catalog, const std::string& name, const Names& ids,
                          MatrixView<const float> vectors, std::size_t segments,
                          const Runtime& runtime = Runtime());

/// The same for tracks that differ in length: `ids[i]` has the next `counts[i]` rows. Only rows of
/// NaN are padding.
AddReport import_segments(const Catalog& catalog, const std::string& name, const Names& ids,
                          MatrixView<const float> vectors, std::span<const std::size_t> counts,
                          const Runtime& runtime = Runtime());

/// Either of the first two, from an .npy file of float16, float32 or float64, which may exceed the
/// memory.
AddReport import_vector_file(const Catalog& catalog, const std::string& name, const Names& ids,
                             const std::filesystem::path& path, const Runtime& runtime = Runtime());

struct NamedVectors {
  Names ids;              ///< sorted; repeated for a track that has several vectors
  Matrix<float> vectors;  ///< a row for each
};

/// The vectors of the catalog's tracks, or of the named ones. Those that it lacks are computed.
NamedVectors catalog_vectors(const Catalog& catalog, const System& system,
                             const std::optional<Names>& only = {},
                             const Runtime& runtime = Runtime());

}  // namespace coverseek
