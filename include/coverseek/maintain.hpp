#pragma once

#include "coverseek/add.hpp"
#include "coverseek/system.hpp"

namespace coverseek {

/// Removes all the named tracks, or throws and removes none. A name that is no track's may be that
/// of a folder, which need not exist any more. Returns how many tracks went.
std::size_t remove_tracks(const Catalog& catalog, const Names& names,
                          const Runtime& runtime = Runtime());

/// Deletes the vectors of the models that `model` names: as `System::choose` reads it, or by a name
/// or hash from `Catalog::info`. Returns how many vectors went.
std::size_t remove_vectors(const Catalog& catalog, const std::string& model,
                           const Runtime& runtime = Runtime());

/// Checks `other`, then copies its tracks and their vectors into `catalog`. A track whose id is
/// taken by different chroma is skipped. Killed, it resumes when called again.
AddReport merge(const Catalog& catalog, const Catalog& other, const Runtime& runtime = Runtime());

}  // namespace coverseek
