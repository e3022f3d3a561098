#include <numeric>

#include "backend/devices.hpp"
#include "backend/segments.hpp"
#include "support/backends.hpp"
#include "support/property.hpp"
#include "support/samples.hpp"

namespace coverseek {
namespace {

constexpr Metric every_metric[] = {Metric::euclidean, Metric::cosine, Metric::manhattan};
constexpr Reduction every_reduction[] = {Reduction::min, Reduction::meanmin, Reduction::mean};

/// Some rows of a matrix, cut into tracks.
struct SegmentedTracks {
  std::vector<const float*> pointers;
  std::vector<std::uint32_t> counts;
  std::size_t dimensions;

  [[nodiscard]] Rows rows() const { return {pointers, dimensions, counts}; }
};

/// With no filter and no pruning.
double plain_distance(Metric metric, Reduction reduction, MatrixView<const float> query,
                      MatrixView<const float> track) {
  std::vector<double> all, nearest;
  for (std::size_t i = 0; i < query.rows(); ++i) {
    for (std::size_t j = 0; j < track.rows(); ++j)
      all.push_back(exact_distance(metric, query[i].data(), track[j].data(), query.columns()));
    nearest.push_back(std::ranges::min(std::span(all).last(track.rows())));
  }
  if (reduction == Reduction::min) return std::ranges::min(all);
  const std::vector<double>& terms = reduction == Reduction::mean ? all : nearest;
  CompensatedSum sum;
  for (const double term : terms) sum.add(term);
  return sum.value() / static_cast<double>(terms.size());
}

class SegmentSearch : public BackendTest {
 protected:
  /// Each track has from one to `most` segments.
  SegmentedTracks cut(const Matrix<float>& vectors, std::size_t most) {
    SegmentedTracks tracks{.dimensions = vectors.columns()};
    for (std::size_t row = 0; row < vectors.rows(); row += tracks.counts.back()) {
      tracks.pointers.push_back(vectors[row].data());
      tracks.counts.push_back(std::min(1 + random.below(most), vectors.rows() - row));
    }
    return tracks;
  }

  /// Compares the nearest tracks, and the counts at and just under some tracks' distances.
  testing::AssertionResult is_exact(Rows tracks, Rows queries, std::size_t k, Metric metric,
                                    Reduction reduction) {
    k = std::min(k, tracks.size());
    std::vector<std::uint32_t> order(random.chance(0.5) ? tracks.size() : 0);
    std::iota(order.rbegin(), order.rend(), 0);
    const auto failure = [&] {
      return testing::AssertionFailure()
             << "metric " << int(metric) << ", reduction " << int(reduction) << ": ";
    };

    const auto index = backend->segment_index(tracks, metric, reduction);
    const Matrix<Neighbour> nearest = index->nearest(queries, k, order);
    Radii radii;
    std::vector<std::uint32_t> counts;
    for (std::size_t q = 0; q < queries.size(); ++q) {
      std::vector<Neighbour> all;
      for (std::uint32_t t = 0; t < tracks.size(); ++t)
        all.push_back({plain_distance(metric, reduction, queries.track(q), tracks.track(t)), t});
      if (all[0].distance != track_distance(metric, reduction, queries.track(q), tracks.track(0)))
        return failure() << "the distance of " << q;
      std::ranges::sort(all, {}, [&](const Neighbour& n) {
        return std::pair(n.distance, order.empty() ? n.row : order[n.row]);
      });
      if (!std::ranges::equal(nearest[q], std::span(all).first(k)))
        return failure() << "the neighbours of " << q;

      for (const std::size_t i : random.sample((q + 3) % 5, all.size()))
        radii.values.push_back(std::nextafter(all[i].distance, i % 3 == 0 ? 0 : all[i].distance));
      const auto own = std::span(radii.values).subspan(radii.starts.back());
      std::ranges::sort(own);
      for (const double radius : own) {
        counts.push_back(std::ranges::upper_bound(all, radius, {}, &Neighbour::distance) -
                         all.begin());
      }
      radii.starts.push_back(radii.values.size());
    }
    if (index->count_within(queries, radii) != counts) return failure() << "the counts";
    return testing::AssertionSuccess();
  }

  /// The queries are the first tracks, and enough of them for the CPU to use its filter.
  void expect_exact(const Matrix<float>& vectors, std::size_t most, std::size_t k = 5) {
    const SegmentedTracks tracks = cut(vectors, most);
    const std::size_t queries = tracks_fitting(segment_starts(tracks.rows()), scaled(40, 6));
    for (const Metric metric : every_metric) {
      for (const Reduction reduction : every_reduction)
        EXPECT_TRUE(is_exact(tracks.rows(), tracks.rows().slice(0, queries), k, metric, reduction));
    }
  }

  Random random{3};
};

TEST_P(SegmentSearch, ReductionsAreTheTextbookOnes) {
  const float track[] = {0, 10, 20};
  const float query[] = {1, 14};
  const float* pointers[] = {track, query};
  const std::uint32_t counts[] = {3, 2};
  const Rows both{pointers, 1, counts};
  const auto distance = [&](Reduction reduction) {
    const auto index = backend->segment_index(both.slice(0, 1), Metric::euclidean, reduction);
    EXPECT_EQ(index->nearest(both.slice(0, 0), 1, {}).rows(), 0);
    EXPECT_TRUE(index->count_within(both.slice(0, 0), {}).empty());
    return index->nearest(both.slice(1, 1), 1, {})[0][0].distance;
  };
  EXPECT_EQ(distance(Reduction::min), 1);
  EXPECT_EQ(distance(Reduction::meanmin), (1 + 4) / 2.0);
  EXPECT_EQ(distance(Reduction::mean), (1 + 9 + 19 + 14 + 4 + 6) / 6.0);
}

TEST_P(SegmentSearch, AwkwardSizes) {
  check_property(static_cast<int>(scaled(60, 9)), [&] {
    const std::size_t dimensions = any_between(1, 70);
    const auto vectors = normal_matrix(any_between(1, scaled(500, 150)), dimensions, random);
    const auto others = normal_matrix(any_between(1, scaled(90, 20)), dimensions, random);
    const SegmentedTracks tracks = cut(vectors, any_between(1, 12));
    const SegmentedTracks queries = cut(others, any_between(1, 12));
    RC_ASSERT(bool(is_exact(tracks.rows(), queries.rows(), any_between(1, 30),
                            every_metric[any_between(0, 2)], every_reduction[any_between(0, 2)])));
  });
}

TEST_P(SegmentSearch, MostTracksAsQueriesInAnyOrder) {
  const auto vectors = normal_matrix(scaled(1'200, 30), 5, random);
  SegmentedTracks tracks = cut(vectors, 7);
  tracks.pointers[2] = tracks.pointers[5];  // as when copies share their imported vectors
  tracks.counts[2] = tracks.counts[5];
  SegmentedTracks queries{.dimensions = 5};
  for (std::size_t t = tracks.counts.size(); t-- > 0;) {
    if (t % 4 == 3) continue;
    queries.pointers.push_back(tracks.pointers[t]);
    queries.counts.push_back(tracks.counts[t]);
  }
  for (const Metric metric : {Metric::euclidean, Metric::cosine}) {
    for (const Reduction reduction : every_reduction)
      EXPECT_TRUE(is_exact(tracks.rows(), queries.rows(), 4, metric, reduction));
  }
  queries.pointers[1] = queries.pointers[0];
  queries.counts[1] = queries.counts[0];
  EXPECT_TRUE(is_exact(tracks.rows(), queries.rows(), 4, Metric::cosine, Reduction::meanmin));
}

TEST_P(SegmentSearch, TracksThatAreLongerThanATile) {
  const auto vectors = normal_matrix(scaled(1'500, 150), 3, random);
  expect_exact(vectors, vectors.rows() / 2, 2);
}

TEST_P(SegmentSearch, LongVectors) {
  expect_exact(normal_matrix(scaled(60, 20), scaled(5'000, 130), random), 3, 2);
}

TEST_P(SegmentSearch, TiesOnALatticeWithZeroVectors) {
  Matrix<float> vectors(scaled(600, 90), 3);
  for (float& value : vectors.values()) value = float(random.below(2));
  expect_exact(vectors, 3, 20);
}

TEST_P(SegmentSearch, SegmentsThatAreOneBitApart) {
  Matrix<float> vectors = normal_matrix(scaled(400, 70), 33, random);
  for (std::size_t i = 4; i < vectors.rows(); ++i) {
    std::ranges::copy(vectors[random.below(4)], vectors[i].begin());
    for (float& value : vectors[i]) value = random.chance(0.2) ? std::nextafter(value, 9.F) : value;
  }
  expect_exact(vectors, 4);
}

TEST_P(SegmentSearch, HugeAndTinyValuesAndOffsets) {
  const std::size_t rows = scaled(150, 30);
  for (const double scale : {1e30, 1e-18, 1e-42})
    expect_exact(normal_matrix(rows, 9, random, scale), 4, 2);
  expect_exact(normal_matrix(rows, 9, random, 1, 1e6), 4, 2);
  Matrix<float> mixed = normal_matrix(rows, 9, random);
  for (std::size_t i = 0; i < mixed.rows(); ++i) {
    for (float& value : mixed[i]) value *= std::pow(10.0F, float(i * 7 % 61) - 30);
  }
  expect_exact(mixed, 4, 2);
}

TEST_P(SegmentSearch, TheOrderOfSegmentsBreaksNoTie) {
  constexpr std::uint32_t segments = 9, copies = 6;
  Matrix<float> vectors = normal_matrix((copies + 1) * segments, 4, random);
  for (std::size_t i = segments; i < copies * segments; ++i)
    std::ranges::copy(vectors[(i + i / segments) % segments], vectors[i].begin());
  SegmentedTracks tracks{{}, std::vector(copies + 1, segments), 4};
  for (std::size_t t = 0; t <= copies; ++t) tracks.pointers.push_back(vectors[t * segments].data());
  const Matrix<Neighbour> found =
      backend->segment_index(tracks.rows().slice(0, copies), Metric::euclidean, Reduction::mean)
          ->nearest(tracks.rows().slice(copies, 1), copies, {});
  EXPECT_EQ(found[0].front().distance, found[0].back().distance);
}

ON_EVERY_BACKEND(SegmentSearch);

}  // namespace
}  // namespace coverseek
