#pragma once

#include "search/retrieval.hpp"

namespace coverseek {

/// Takes a query's distances to the references, and may change them.
using VisitDistances = std::function<void(Key query, std::span<double> distances)>;

/// Writes the matrix from `queries` to the retrieval's `references`, as `write_distances` says.
/// They are in the order of the options' lists, or else of their ids. Each row is also given to
/// `visit`, on any thread.
void write_matrix(const std::filesystem::path& path, const EvalTracks& tracks,
                  const Contender& contender, Retrieval& retrieval, const Keys& queries,
                  const Keys& references, const EvalOptions& options, const Runtime& runtime,
                  const VisitDistances& visit = {});

}  // namespace coverseek
