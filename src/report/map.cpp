#include "report/map.hpp"

#include <fmt/format.h>

#include <numeric>

#include "base/fail.hpp"
#include "base/random.hpp"
#include "coverseek/text.hpp"
#include "report/markup.hpp"
#include "search/retrieval.hpp"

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

Keys keys_in_report(const EvalTracks& tracks, const Names& ids) {
  Keys keys = tracks.find(ids);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (keys[i] == 0) fail("{}: has no track '{}'", tracks.source(), ids[i]);
  }
  return keys;
}

CliqueMap::CliqueMap(const EvalTracks& tracks, std::span<const QueryRanks> queries)
    : tracks_(tracks) {
  std::vector<std::span<const QueryRanks>> cliques;
  for (std::size_t first = 0, end = 1; first < queries.size(); ++end) {
    if (end < queries.size() && queries[end].clique == queries[first].clique) continue;
    if (end - first > 1)
      cliques.push_back(queries.subspan(first, std::min(end - first, most_mapped_of_clique)));
    first = end;
  }
  Names ids;
  for (Random random(0); !cliques.empty(); cliques.pop_back()) {
    std::swap(cliques.back(), cliques[random.below(cliques.size())]);
    if (ids.size() + cliques.back().size() > most_mapped) break;
    for (const QueryRanks& query : cliques.back()) ids.push_back(query.id);
    ends_.push_back(ids.size());
  }
  keys_ = keys_in_report(tracks, ids);
}

/// Where each track comes in each one's ranking of the others, which is all that `tsne` looks at.
Matrix<float> CliqueMap::places(const Contender& contender, const Runtime& runtime) const {
  const System* system = contender.system();
  const Keys references = to_key_set(keys_);
  const auto retrieval = Retrieval::make(
      tracks_, system != nullptr ? system->with({.rerank = 0}) : contender, references, runtime);
  std::vector<std::size_t> points(size());  // of each reference
  for (std::size_t i = 0; i < size(); ++i) points[position(references, keys_[i])] = i;
  Matrix<float> found(size(), size());
  for (std::size_t i = 0; const RowList& ranking : retrieval->top(keys_, size())) {
    for (float place = 0; const std::uint32_t row : ranking) found[i][points[row]] = ++place;
    ++i;
  }
  return found;
}

std::string CliqueMap::svg(const Contender& contender, const Runtime& runtime) const {
  if (const Distances* matrix = contender.distances()) {
    if (!std::ranges::includes(to_key_set(tracks_.find(matrix->references())), to_key_set(keys_)))
      return "<p>The matrix does not have the distances between the queries.</p>\n";
  }
  using Point = std::complex<float>;
  std::vector<Point> points = tsne(places(contender, runtime));
  for (Point& point : points)
    point = point * (map_side - 2 * map_margin) + Point(map_margin, map_margin);
  const std::vector<TrackEntry> entries = tracks_.entries(keys_);

  std::string svg = fmt::format(
      "<svg class='map' viewBox='0 0 {0} {0}' role='img' aria-label='Map of the queries'>\n",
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
