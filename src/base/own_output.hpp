#pragma once

// Tells the files that coverseek wrote from those that a user made, by their content.

#include <optional>

#include "base/file.hpp"
#include "coverseek/files.hpp"

namespace coverseek {

/// What coverseek wrote `content` as, or nothing if it did not write it. A list of ids has no mark
/// of its own, so it is never recognised.
std::optional<OutputKind> written_as(Bytes content);

inline constexpr std::string_view page_mark = "<meta name='generator' content='coverseek'>";
inline constexpr std::string_view cliques_header = "work_id,track_id\n";
inline constexpr std::string_view mirex_mark = "coverseek's distances under ";
inline constexpr std::string_view per_query_header =
    "query,model,metric,rerank,clique,covers,average_precision,reciprocal_rank,first_rank,"
    "average_rank,normalized_average_rank,ranks\n";

/// A row of a list of cliques, in the form that `written_as` recognises.
std::string cliques_row(std::size_t work, std::string_view track);

}  // namespace coverseek
