#include "index/front_ends.hpp"

#include <fmt/format.h>

#include "catalog/tracks.hpp"
#include "chroma/front_ends.hpp"

namespace coverseek {

void notice_mixed_front_ends(const Store& store, const Model& model, const Runtime& runtime,
                             const std::set<std::string>& queries) {
  std::set<std::string> own;
  for (const auto& [name, tracks] : front_end_counts(store)) own.insert(name);
  own.erase("");
  if (model.is_imported() || own.empty()) return;

  const auto joined = [](const auto& names) { return fmt::to_string(fmt::join(names, " and ")); };
  const auto notice = [&](std::string_view whose, const auto& names) {
    if (std::ranges::all_of(names, [&](const auto& name) { return own.contains(name); })) return;
    runtime.notice(fmt::format("{} chroma came from {} and the catalog's from {}; {}", whose,
                               joined(names), joined(own), incomparable));
  };
  if (!queries.empty()) return notice("the query's", queries);
  notice("the model's training", model.provenance().front_ends);
  if (own.size() > 1)
    runtime.notice(fmt::format("the catalog mixes chroma from {}; {}", joined(own), incomparable));
}

}  // namespace coverseek
