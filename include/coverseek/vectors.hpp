#pragma once

// Vectors in and out of a catalog. Other systems' embeddings can be searched and evaluated too.

#include <filesystem>
#include <string>

#include "coverseek/add.hpp"
#include "coverseek/system.hpp"

namespace coverseek {

/// A matrix of float16, float32 or float64 from an .npy file, as float32.
Matrix<float> read_vectors(const std::filesystem::path& path);

/// Keeps row i of `vectors` as the vector of track `ids[i]` under the model `name`, in place of any
/// that it had. An id that names no track becomes one, without chroma. Rows that are not finite are
/// skipped.
AddReport import_vectors(const Catalog& catalog, const std::string& name, const Names& ids,
                         MatrixView<const float> vectors, const Runtime& runtime = Runtime());

struct NamedVectors {
  Names ids;              ///< sorted
  Matrix<float> vectors;  ///< a row for each
};

/// The vectors of the catalog's tracks, or of the named ones. Those that it lacks are computed.
NamedVectors catalog_vectors(const Catalog& catalog, const System& system,
                             const std::optional<Names>& only = {},
                             const Runtime& runtime = Runtime());

}  // namespace coverseek
