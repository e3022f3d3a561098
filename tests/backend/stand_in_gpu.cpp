// A module that takes the place of the CUDA back end, and computes on the CPU.
//
// COVERSEEK_STAND_IN=N      Its Nth operation fails, and so does every later one, as after an
//                           illegal memory access. Opening is the first. It prints their number.
// COVERSEEK_STAND_IN=wrong  Its vectors are a little off.
// COVERSEEK_STAND_IN=idle   Once it has passed the start-up check, it moves the data as the CUDA
//                           host code does, and computes nothing. bench/host.py times that. Its
//                           sequence index has all its tracks on the device already.

#include <cstdlib>

#include "backend/devices.hpp"
#include "base/fail.hpp"
#include "base/random.hpp"
#include "base/text.hpp"

namespace coverseek {
namespace {

struct Machine {
  const Workers& workers;
  std::string mode = std::getenv("COVERSEEK_STAND_IN");
  std::size_t operations = 0;

  void operate() {
    if (++operations >= to_number<std::size_t>(mode).value_or(SIZE_MAX))
      fail<GpuError>("the GPU failed to do its work: as the test asked");
  }
};

/// Every part in one class. Each object has only one of them inside.
struct Part final : Embedder, Chain, VectorIndex, SequenceIndex, Points {
  explicit Part(Machine& owner) : machine(owner) { machine.operate(); }

  Matrix<float> embed(std::span<const Chroma> tracks) override {
    machine.operate();
    if (machine.mode == "idle" && tracks.size() > 2) return move_tracks(tracks);
    Matrix<float> vectors = embedder->embed(tracks);
    for (float& value : vectors.values()) value *= machine.mode == "wrong" ? 1.01F : 1;
    return vectors;
  }

  Matrix<Neighbour> nearest(Rows queries, std::size_t k,
                            std::span<const std::uint32_t> order) override {
    machine.operate();
    if (machine.mode != "idle" || size < 10'000) return index->nearest(queries, k, order);
    Matrix<Neighbour> found(queries.size(), k);
    double distance = 0;
    for (Neighbour& neighbour : found.values())
      neighbour = {distance += random.uniform(), static_cast<std::uint32_t>(random.below(size))};
    return found;
  }

  Matrix<float> apply(MatrixView<const float> vectors) override {
    return use(chain).apply(vectors);
  }
  std::vector<std::uint32_t> count_within(Rows queries, const Radii& radii) override {
    return use(index).count_within(queries, radii);
  }
  Ranking rank(const QuerySections& query, const RankRequest& request) override {
    machine.operate();
    if (machine.mode != "idle" || size < 10'000) return sequences->rank(query, request);
    Ranking ranking{request.depth};
    for (std::uint32_t place = 1; place <= request.k; ++place)
      ranking.first.push_back(
          {static_cast<std::uint32_t>(random.below(size)), place, 1, place, Outcome::of({}, 1)});
    for (const std::uint32_t track : request.watched)
      ranking.watched.push_back({track, track, 1, static_cast<std::uint32_t>(size - 1)});
    return ranking;
  }
  std::vector<Outcome> align(const QuerySections& query,
                             std::span<const std::uint32_t> tracks) override {
    return use(sequences).align(query, tracks);
  }
  Assignment assign(MatrixView<const float> centroids) override {
    return use(points).assign(centroids);
  }
  Matrix<float> class_means(std::span<const std::uint32_t> labels, std::size_t classes) override {
    return use(points).class_means(labels, classes);
  }
  Matrix<double> scatter(std::span<const std::uint32_t> labels,
                         MatrixView<const float> means) override {
    return use(points).scatter(labels, means);
  }

  template <class Inner>
  Inner& use(const std::unique_ptr<Inner>& inner) {
    machine.operate();
    return *inner;
  }

  /// Gathers the tracks into a staging buffer, some hundreds at a time, and copies vectors out of
  /// another.
  Matrix<float> move_tracks(std::span<const Chroma> tracks) {
    constexpr std::size_t launch = 640;
    Matrix<float> vectors(tracks.size(), size);
    results.resize(launch * size, 1);
    for (std::size_t first = 0; first < tracks.size(); first += launch) {
      const auto some = tracks.subspan(first, std::min(launch, tracks.size() - first));
      std::vector<std::size_t> starts{0};
      for (const Chroma track : some) starts.push_back(starts.back() + track.size());
      staged.resize(std::max(staged.size(), starts.back()));
      machine.workers.for_blocks(some.size(), 16, [&](std::size_t from, std::size_t count) {
        for (std::size_t i = from; i < from + count; ++i)
          std::ranges::copy(some[i], &staged[starts[i]]);
      });
      std::copy_n(results.data(), some.size() * size, vectors[first].data());
    }
    return vectors;
  }

  Machine& machine;
  std::unique_ptr<Embedder> embedder;
  std::unique_ptr<Chain> chain;
  std::unique_ptr<VectorIndex> index;
  std::unique_ptr<SequenceIndex> sequences;
  std::unique_ptr<Points> points;
  std::size_t size = 0;  // an embedder's dimensions, or an index's rows or tracks
  Random random{0};
  std::vector<Beat> staged;
  std::vector<float> results;
};

class StandIn final : public Backend {
 public:
  explicit StandIn(const Workers& workers) : machine_{workers}, cpu_(open_cpu(workers)) {
    machine_.operate();
  }
  ~StandIn() override { fmt::print(stderr, "operations: {}\n", machine_.operations); }

  [[nodiscard]] std::string name() const override { return "cuda"; }
  [[nodiscard]] std::string description() const override { return "a stand-in"; }

  std::unique_ptr<Embedder> embedder(const Plan& plan) override {
    return part(&Part::embedder, cpu_->embedder(plan), plan.dimensions());
  }
  std::unique_ptr<Chain> chain(std::span<const Step> steps) override {
    return part(&Part::chain, cpu_->chain(steps));
  }
  std::unique_ptr<VectorIndex> index(Rows rows, Metric metric) override {
    return part(&Part::index, cpu_->index(rows, metric), rows.size());
  }
  std::unique_ptr<VectorIndex> segment_index(Rows tracks, Metric metric,
                                             Reduction reduction) override {
    return part(&Part::index, cpu_->segment_index(tracks, metric, reduction), tracks.size());
  }
  std::unique_ptr<SequenceIndex> sequence_index(TrackSections tracks) override {
    return part(&Part::sequences, cpu_->sequence_index(tracks), tracks.size());
  }
  std::unique_ptr<Points> points(MatrixView<const float> points) override {
    return part(&Part::points, cpu_->points(points));
  }
  Eigenpairs eigenpairs(Matrix<double> a, Matrix<double> b, std::size_t count) override {
    machine_.operate();
    return cpu_->eigenpairs(std::move(a), std::move(b), count);
  }

 private:
  std::unique_ptr<Part> part(auto place, auto inner, std::size_t size = 0) {
    auto made = std::make_unique<Part>(machine_);
    (*made).*place = std::move(inner);
    made->size = size;
    return made;
  }

  Machine machine_;
  std::unique_ptr<Backend> cpu_;
};

}  // namespace
}  // namespace coverseek

coverseek::Backend* coverseek_open_cuda(const coverseek::Workers& workers, std::size_t /*memory*/) {
  return std::make_unique<coverseek::StandIn>(workers).release();
}
