#include "search/row_ranks.hpp"

#include <cmath>
#include <numeric>

namespace coverseek {
namespace {

/// Returns the covers' distances, ascending, and leaves only the rivals'. The others become NaN,
/// which is neither nearer nor farther than anything.
std::vector<double> take_covers(std::span<double> distances, std::uint32_t self,
                                const Relatives& relatives) {
  std::vector<double> covers;
  for (const std::uint32_t row : relatives.clique) {
    if (row != self && !contains(relatives.duplicates, row)) covers.push_back(distances[row]);
    distances[row] = NAN;
  }
  for (const std::uint32_t row : relatives.duplicates) distances[row] = NAN;
  if (self != no_track) distances[self] = NAN;
  std::ranges::sort(covers);
  return covers;
}

}  // namespace

Ranks ranks_in(std::span<double> distances, std::uint32_t self, const Relatives& relatives) {
  const std::vector<double> covers = take_covers(distances, self, relatives);
  // Keeps only the rivals that beat some cover, and then places each among the covers by binary
  // search. Neither loop branches on a distance, as a processor could not predict that.
  const double farthest = covers.back();
  std::size_t ahead = 0;
  for (const double distance : distances) {
    distances[ahead] = distance;
    ahead += distance <= farthest ? 1 : 0;
  }
  // At first, a cover's entry counts itself and the rivals between it and the cover before.
  Ranks ranks(covers.size(), 1);
  for (const double distance : distances.first(ahead)) {
    std::size_t next = 0;  // becomes the first cover that is no nearer
    for (std::size_t left = covers.size(); left > 1; left -= left / 2)
      next += (left / 2) * static_cast<std::size_t>(covers[next + left / 2 - 1] < distance);
    ++ranks[next];
  }
  std::partial_sum(ranks.begin(), ranks.end(), ranks.begin());
  return ranks;
}

int covers_side(std::span<double> distances, std::uint32_t self, const Relatives& relatives) {
  constexpr std::size_t sample = 100;
  const std::vector<double> covers = take_covers(distances, self, relatives);
  const double middle = covers[covers.size() / 2];
  int lead = 0;
  for (std::size_t row = 0; row < distances.size(); row += distances.size() / sample + 1)
    lead += (distances[row] < middle ? 1 : 0) - (distances[row] > middle ? 1 : 0);
  return std::clamp(lead, -1, 1);
}

}  // namespace coverseek
