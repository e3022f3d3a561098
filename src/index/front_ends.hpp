#pragma once

// Chroma that different front ends made is not known to be comparable.

#include <set>
#include <string>

#include "catalog/store.hpp"
#include "coverseek/model.hpp"

namespace coverseek {

/// Says so if the queries' front ends are not the catalog's. With no queries, says so if the
/// catalog mixes front ends or the model was trained on another.
void notice_mixed_front_ends(const Store& store, const Model& model, const Runtime& runtime,
                             const std::set<std::string>& queries = {});

}  // namespace coverseek
