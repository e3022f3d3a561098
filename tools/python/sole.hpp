#pragma once

#include "choices.hpp"

namespace coverseek::python {

/// The one result that `of_files` or `of_tracks` gives for `query`. Unlike them, it raises if there
/// is a problem. `batch_call` is what Python users call for several files.
template <class OfFiles, class OfTracks>
auto sole_result(const TrackChoice& query, std::string_view batch_call, const OfFiles& of_files,
                 const OfTracks& of_tracks) {
  const Path* path = std::get_if<Path>(&query);
  if (path != nullptr && is_directory(*path))
    throw UsageError(fmt::format("{}: is a folder; {} takes those", path->string(), batch_call));
  auto results =
      path != nullptr ? of_files(Several<Path>(*path)) : of_tracks(Several<TrackChoice>(query));
  if (results.size() != 1)
    throw Error(
        fmt::format("the file holds {} tracks; {} takes those", results.size(), batch_call));
  auto& result = results[0];
  if (!result.problem.empty())
    throw Error(
        fmt::format("{}: {}", result.query.empty() ? "the query" : result.query, result.problem));
  return std::move(result);
}

}  // namespace coverseek::python
