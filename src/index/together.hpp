#pragma once

#include <span>

#include "catalog/tracks.hpp"
#include "coverseek/model.hpp"

namespace coverseek {

/// Stores the missing vectors of those models that differ only in their chains, and pools each
/// track once for all of them. It does nothing if the catalog is read-only or has a writer.
void embed_together(const Store& store, std::span<const Model> models, const Keys& keys,
                    const Runtime& runtime);

}  // namespace coverseek
