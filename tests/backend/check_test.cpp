#include <gmock/gmock.h>

#include "backend/devices.hpp"
#include "support/backends.hpp"

namespace coverseek {
namespace {

/// Computes the wrong windows, as a library that does not support overlapping ones would.
class WrongHop final : public Backend {
 public:
  explicit WrongHop(Backend& inner) : inner_(inner) {}

  [[nodiscard]] std::string name() const override { return "wrong"; }
  [[nodiscard]] std::string description() const override { return name(); }
  std::unique_ptr<Embedder> embedder(const Plan& plan) override {
    Plan wrong = plan;
    wrong.hop = 2;
    return inner_.embedder(wrong);
  }
  std::unique_ptr<Chain> chain(std::span<const Step> steps) override { return inner_.chain(steps); }
  std::unique_ptr<VectorIndex> index(Rows rows, Metric metric) override {
    return inner_.index(rows, metric);
  }
  std::unique_ptr<VectorIndex> segment_index(Rows tracks, Metric metric,
                                             Reduction reduction) override {
    return inner_.segment_index(tracks, metric, reduction);
  }
  std::unique_ptr<SequenceIndex> sequence_index(TrackSections tracks) override {
    return inner_.sequence_index(tracks);
  }
  std::unique_ptr<Points> points(MatrixView<const float> points) override {
    return inner_.points(points);
  }
  Eigenpairs eigenpairs(Matrix<double> a, Matrix<double> b, std::size_t count) override {
    return inner_.eigenpairs(a, b, count);
  }

 private:
  Backend& inner_;
};

using StartUpCheck = BackendTest;

TEST_P(StartUpCheck, PassesOnlyARightBackEnd) {
  const Workers one(1);
  EXPECT_NO_THROW(check_against(*backend, *open_cpu(one)));
  WrongHop wrong(*backend);
  EXPECT_THAT([&] { check_against(wrong, *open_cpu(one)); },
              testing::ThrowsMessage<Error>(
                  testing::HasSubstr("disagrees with the CPU on Fourier magnitudes")));
}

ON_EVERY_BACKEND(StartUpCheck);

}  // namespace
}  // namespace coverseek
