#include "backend/cpu/segments.hpp"

#include <functional>
#include <vector>

#include "backend/devices.hpp"

#define HWY_TARGET_INCLUDE "backend/cpu/segments.cpp"
#include "backend/cpu/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace coverseek::cpu::HWY_NAMESPACE {

void estimate_segments(Metric metric, Grid<float>& tile, std::size_t first, std::size_t count,
                       SegmentSizes track, SegmentSizes columns, float* least, float* sums) {
  for (std::size_t j = 0; j < tile.columns(); j += lanes) {
    const auto cross = hn::Mul(hn::Load(floats, columns.lengths + j), hn::Set(floats, -2));
    const auto squares = hn::Load(floats, columns.squares + j);
    auto nearest = hn::Set(floats, INFINITY);
    auto sum = hn::Zero(floats);
    for (std::size_t i = 0; i < count; ++i) {
      float* values = tile[first + i] + j;
      const auto product = hn::Mul(hn::Load(floats, values), hn::Set(floats, track.lengths[i]));
      const auto squared = hn::ZeroIfNegative(
          hn::MulAdd(product, cross, hn::Add(squares, hn::Set(floats, track.squares[i]))));
      const auto estimate =  // as `segment_estimate` has it
          metric == Metric::cosine ? hn::Mul(squared, hn::Set(floats, 0.5F)) : hn::Sqrt(squared);
      hn::Store(estimate, floats, values);
      nearest = hn::Min(nearest, estimate);
      sum = hn::Add(sum, estimate);
    }
    hn::Store(nearest, floats, least + j);
    hn::Store(sum, floats, sums + j);
  }
}

constexpr hn::CappedTag<double, 8> doubles;
constexpr std::size_t double_lanes = hn::MaxLanes(doubles);
using Doubles = hn::Vec<decltype(doubles)>;

template <Term term>
HWY_INLINE Doubles add_term(Doubles a, Doubles b, Doubles sum) {
  // The product of two float32 is exact in float64, so fusing it changes no bit.
  if constexpr (term == Term::product) return hn::MulAdd(a, b, sum);
  const Doubles difference = hn::Sub(a, b);
  return hn::Add(sum, term == Term::absolute_difference ? hn::Abs(difference)
                                                        : hn::Mul(difference, difference));
}

/// `fixed_order_sum` of each of some vectors with each of some others, to the bit. Together they
/// share their loads, and no sum waits for its own last addition.
template <Term term, std::size_t rows, std::size_t columns>
HWY_NOINLINE void sum_tile(const float* const (&a)[rows], const float* const (&b)[columns],
                           std::size_t dimensions, double (&out)[rows][columns]) {
  constexpr std::size_t parts = 8 / double_lanes;
  const auto load = [](const float* values) HWY_ATTR {
    return hn::PromoteTo(doubles, hn::LoadU(hn::Rebind<float, decltype(doubles)>(), values));
  };
  constexpr std::size_t count = rows * columns * parts;
  Doubles sums[count];
  for (Doubles& sum : sums) sum = hn::Zero(doubles);
  std::size_t k = 0;
  for (; k + 8 <= dimensions; k += 8) {
    HWY_UNROLL(8)
    for (std::size_t n = 0; n < count; ++n) {
      const std::size_t at = k + n % parts * double_lanes;
      sums[n] = add_term<term>(load(a[n / parts / columns] + at), load(b[n / parts % columns] + at),
                               sums[n]);
    }
  }
  HWY_ALIGN double partial[rows * columns][8];
  HWY_UNROLL(8)
  for (std::size_t n = 0; n < count; ++n)
    hn::Store(sums[n], doubles, &partial[n / parts][n % parts * double_lanes]);
  for (std::size_t i = 0; i < rows; ++i) {
    for (std::size_t j = 0; j < columns; ++j)
      out[i][j] = finish_sum<term>(partial[i * columns + j], a[i], b[j], k, dimensions);
  }
}

/// `exact_distance` between the segments of a query and of a track.
template <Term term>
class SegmentDistances {
 public:
  /// If `all_needed`, they are asked for in order, and computed ahead.
  SegmentDistances(MatrixView<const float> query, MatrixView<const float> track, bool all_needed)
      : query_(query), track_(track), ahead_(all_needed ? divide_up(track.rows(), columns) : 0) {
    if (term == Term::product) squares_.resize(query.rows() + track.rows(), -1);
  }

  double operator()(std::size_t i, std::size_t j) {
    if (!ahead_.empty() && i % rows == 0 && j == 0) compute_ahead(i);
    const double sum = ahead_.empty() ? one_sum(query_[i], track_[j])
                                      : ahead_[j / columns].sums[i % rows][j % columns];
    if (term == Term::squared_difference) return sqrt(sum);
    if (term == Term::absolute_difference) return sum;
    const double norms =
        sqrt(square(query_[i], squares_[i]) * square(track_[j], squares_[query_.rows() + j]));
    return norms == 0 ? 1 : cosine_distance(sum, norms);
  }

 private:
  // A tile has 8 SIMD registers of sums.
  static constexpr std::size_t rows = 2;
  static constexpr std::size_t columns = double_lanes / 2;
  struct Tile {
    double sums[rows][columns];
  };

  static double one_sum(std::span<const float> a, std::span<const float> b) {
    double sum[1][1];
    sum_tile<term, 1, 1>({a.data()}, {b.data()}, a.size(), sum);
    return sum[0][0];
  }

  static double square(std::span<const float> vector, double& known) {
    return known < 0 ? known = one_sum(vector, vector) : known;
  }

  /// A tile that is too large repeats a track's last segment.
  void compute_ahead(std::size_t first) {
    const float* a[rows];
    const float* b[columns];
    for (std::size_t i = 0; i < rows; ++i)
      a[i] = query_[std::min(first + i, query_.rows() - 1)].data();
    for (std::size_t tile = 0; tile < ahead_.size(); ++tile) {
      for (std::size_t j = 0; j < columns; ++j)
        b[j] = track_[std::min(tile * columns + j, track_.rows() - 1)].data();
      sum_tile<term>(a, b, query_.columns(), ahead_[tile].sums);
    }
  }

  MatrixView<const float> query_;
  MatrixView<const float> track_;
  std::vector<Tile> ahead_;
  std::vector<double> squares_;  // of each segment's norm, or −1 until the cosine metric needs it
};

template <Term term>
double rescore_by(Reduction reduction, MatrixView<const float> query, MatrixView<const float> track,
                  const TrackEstimate& whole, SegmentEstimates estimates) {
  const SegmentPairs pairs{reduction, static_cast<std::uint32_t>(query.rows()),
                           static_cast<std::uint32_t>(track.rows())};
  SegmentDistances<term> exact(query, track, !pairs.prunes(whole));
  return pairs.distance(whole, estimates, std::ref(exact));
}

double rescore_segments(Metric metric, Reduction reduction, MatrixView<const float> query,
                        MatrixView<const float> track, const TrackEstimate& whole,
                        SegmentEstimates estimates) {
  const auto rescore = metric == Metric::cosine      ? rescore_by<Term::product>
                       : metric == Metric::euclidean ? rescore_by<Term::squared_difference>
                                                     : rescore_by<Term::absolute_difference>;
  return rescore(reduction, query, track, whole, estimates);
}

}  // namespace coverseek::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace coverseek::cpu {

HWY_EXPORT(estimate_segments);
HWY_EXPORT(rescore_segments);

void estimate_segments(Metric metric, Grid<float>& tile, std::size_t first, std::size_t count,
                       SegmentSizes track, SegmentSizes columns, float* least, float* sums) {
  HWY_DYNAMIC_DISPATCH(estimate_segments)(metric, tile, first, count, track, columns, least, sums);
}

double rescore_segments(Metric metric, Reduction reduction, MatrixView<const float> query,
                        MatrixView<const float> track, const TrackEstimate& whole,
                        SegmentEstimates estimates) {
  return HWY_DYNAMIC_DISPATCH(rescore_segments)(metric, reduction, query, track, whole, estimates);
}

}  // namespace coverseek::cpu

double coverseek::track_distance(Metric metric, Reduction reduction, MatrixView<const float> query,
                                 MatrixView<const float> track) {
  return cpu::rescore_segments(metric, reduction, query, track, {}, {});
}
#endif
