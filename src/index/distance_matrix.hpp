#pragma once

#include "index/vector_array.hpp"

namespace coverseek {

/// Whether a matrix compares tracks with tracks, by distance or by similarity, and so holds no
/// embeddings. That can be told if the rows' tracks are among the columns', or the other way round.
/// It looks at a sample of the rows.
bool compares_tracks(const VectorArray& matrix);

}  // namespace coverseek
