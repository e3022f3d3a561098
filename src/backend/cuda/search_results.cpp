#include "backend/cuda/search_results.hpp"

#include <algorithm>
#include <vector>

namespace coverseek::gpu {

Tally TallyBuffers::start(Metric metric, std::span<const double> radii,
                          std::span<const std::size_t> starts) {
  radii = radii.subspan(starts.front(), starts.back() - starts.front());
  std::vector<std::size_t> own_starts(starts.size());
  std::ranges::transform(starts, own_starts.begin(), [&](auto at) { return at - starts[0]; });
  std::vector<float> limits(radii.size());
  std::ranges::transform(radii, limits.begin(), [&](double radius) {
    return radius < 0 ? -INFINITY : filter_distance(metric, radius);
  });
  const Tally tally{.starts = device_.upload(own_starts, starts_),
                    .radii = device_.upload(radii, radii_),
                    .limits = device_.upload(limits, limits_),
                    .counts = counts_.span(radii.size())};
  device_.stream().zero(tally.counts);
  return tally;
}

void TallyBuffers::finish(const Tally& tally, std::span<const std::size_t> starts,
                          std::span<std::uint32_t> counts) const {
  std::vector<RadiusCounts> found(tally.counts.size());
  device_.download(tally.counts, std::span(found));
  for (std::size_t query = 0; query + 1 < starts.size(); ++query) {
    std::uint32_t rescored = 0;
    for (std::size_t r = starts[query]; r < starts[query + 1]; ++r) {
      rescored += found[r - starts[0]].rescored;
      counts[r] = found[r - starts[0]].certain + rescored;
    }
  }
}

}  // namespace coverseek::gpu
