#include "report/map.hpp"

#include <fmt/format.h>

#include <numeric>

#include "backend/context.hpp"
#include "backend/distance.hpp"
#include "base/fail.hpp"
#include "base/random.hpp"
#include "coverseek/text.hpp"
#include "index/track_vectors.hpp"
#include "report/markup.hpp"

namespace coverseek {
namespace {

// The most tracks on a map, and of one clique. More would be a blur.
constexpr std::size_t most_mapped = 500;
constexpr std::size_t most_mapped_of_clique = 25;

constexpr float map_side = 480;
constexpr float map_margin = 12;

/// Hues a golden angle apart differ as much as any can.
std::string clique_colour(std::size_t clique) {
  return fmt::format("hsl({},70%,{}%)", clique * 275 / 2 % 360, 36 + clique % 3 * 10);
}

}  // namespace

Key key_of(const Store& store, const QueryRanks& query) {
  const Key key = key_of(store, query.id);
  if (key == 0) fail("{}: has no track '{}'", store.folder().string(), query.id);
  return key;
}

CliqueMap::CliqueMap(const Store& store, std::span<const QueryRanks> queries) : store_(store) {
  std::vector<std::span<const QueryRanks>> cliques;
  for (std::size_t first = 0, end = 1; first < queries.size(); ++end) {
    if (end < queries.size() && queries[end].clique == queries[first].clique) continue;
    cliques.push_back(queries.subspan(first, std::min(end - first, most_mapped_of_clique)));
    first = end;
  }
  for (Random random(0); !cliques.empty(); cliques.pop_back()) {
    std::swap(cliques.back(), cliques[random.below(cliques.size())]);
    if (size() + cliques.back().size() > most_mapped) break;
    for (const QueryRanks& query : cliques.back()) keys_.push_back(key_of(store, query));
    ends_.push_back(size());
  }
}

Matrix<float> CliqueMap::distances(const System& system, const Runtime& runtime) const {
  const TrackVectors vectors = ensure_vectors(store_, system, to_key_set(keys_), runtime);
  Matrix<float> distances(size(), size());
  runtime.context().workers().for_each(size(), [&](std::size_t i, std::size_t) {
    for (std::size_t j = 0; j < i; ++j) {
      distances[i][j] = distances[j][i] =
          static_cast<float>(exact_distance(system.settings().metric, vectors.of(keys_[i]),
                                            vectors.of(keys_[j]), system.dimensions()));
    }
  });
  return distances;
}

std::string CliqueMap::svg(const System& system, const Runtime& runtime) const {
  using Point = std::complex<float>;
  std::vector<Point> points = tsne(distances(system, runtime));
  for (Point& point : points)
    point = point * (map_side - 2 * map_margin) + Point(map_margin, map_margin);
  const std::vector<TrackEntry> entries = track_entries(store_, keys_);

  std::string svg = fmt::format(
      "<svg class='map' viewBox='0 0 {0} {0}' role='img' aria-label='Map of the vectors'>\n",
      map_side);
  for (std::size_t clique = 0, first = 0; clique < ends_.size(); first = ends_[clique++]) {
    const auto own = std::span(points).subspan(first, ends_[clique] - first);
    const Point centre =
        std::accumulate(own.begin(), own.end(), Point()) / static_cast<float>(own.size());
    std::string spokes, dots;
    for (std::size_t i = first; i < ends_[clique]; ++i) {
      const Point at = points[i];
      spokes += fmt::format("M{:.0f} {:.0f}L{:.1f} {:.1f}", centre.real(), centre.imag(), at.real(),
                            at.imag());
      dots += fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='{}'><title>{}</title></circle>",
                          at.real(), at.imag(), size() > 200 ? 3.5 : 5,
                          escaped(track_text(entries[i].track.id, entries[i].track.title,
                                             entries[i].track.artist)));
    }
    svg += fmt::format("<g style='color:{}'><path d='{}'/>{}</g>\n", clique_colour(clique), spokes,
                       dots);
  }
  return svg + "</svg>\n";
}

}  // namespace coverseek
