#include "coverseek/report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "coverseek/text.hpp"

namespace coverseek {

std::vector<std::string> caveats(std::span<const Contender> contenders,
                                 std::span<const Coverage> coverages) {
  std::vector<std::string> found;
  const Coverage& coverage = coverages[0];
  if (coverage.absent + coverage.dropped > 0) {
    const auto is_matrix = [](const Contender& one) { return one.distances() != nullptr; };
    const std::string causes =
        std::ranges::all_of(contenders, is_matrix)
            ? "they have no distances"
            : fmt::format("{} not in the catalog, {} too short or with no vector",
                          fmt::group_digits(coverage.absent), fmt::group_digits(coverage.dropped));
    found.push_back(fmt::format(
        "Missing from these scores: {} of the {} ({}).{}",
        fmt::group_digits(coverage.absent + coverage.dropped),
        counted(coverage.listed, "listed track"), causes,
        coverage.absent > 0 ? fmt::format(" No track is named '{}'.", coverage.first_absent) : ""));
  }
  if (coverage.identical > 0) {
    found.push_back(
        fmt::format("For {}, a cover is an identical copy, which flatters every model; "
                    "--ignore-duplicates leaves copies out.",
                    counted(coverage.identical, "query", "queries")));
  }
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    if (coverages[i].trained_on == 0) continue;
    found.push_back(fmt::format("{} was trained on the cliques of {}, which flatters it.",
                                contenders[i].name(),
                                counted(coverages[i].trained_on, "query", "queries")));
  }
  return found;
}

}  // namespace coverseek
