#include "chroma/beats.hpp"

#include "support/fixtures.hpp"

namespace coverseek {
namespace {

using testing::DoubleEq;
using testing::ElementsAre;

TEST(Beats, StepsAreWeightedByDuration) {
  const double values[] = {1, 3, 8};
  const double starts[] = {1, 2, 5};
  const double beats[] = {0, 4, 4, 6, 9};
  EXPECT_THAT(average_over_beats({values, 3, 1}, starts, beats).values(),
              ElementsAre(DoubleEq(2), DoubleEq(3), DoubleEq(5.5), DoubleEq(8), DoubleEq(8)));
}

TEST(Beats, EachIsDividedByItsPeakAndSilenceStaysZero) {
  Matrix<double> chroma(2, 12);
  chroma[0][3] = 4e-300;
  chroma[0][5] = 1e-300;
  EXPECT_THAT(to_beats(chroma), ElementsAre(Beat{0, 0, 0, 65535, 0, 16384}, Beat{}));
}

TEST(Beats, BadChromaIsRefused) {
  const auto with = [](double value, std::size_t beats = 3) {
    return [=] {
      Matrix<double> chroma(beats, 12);
      chroma[2][0] = value;
      to_beats(chroma);
    };
  };
  EXPECT_THAT(with(NAN), fails_with("beat 2 is not finite"));
  EXPECT_THAT(with(INFINITY), fails_with("not finite"));
  EXPECT_THAT(with(-0.1), fails_with("negative"));
  EXPECT_THAT(with(0), fails_with("silent"));
  EXPECT_THAT(with(1, limits::beats + 1), fails_with("the limit is 50000"));
  EXPECT_THAT([] { check_times(std::vector{0.0, 2.0, 1.0}, "beats"); },
              fails_with("beats runs backwards"));
}

}  // namespace
}  // namespace coverseek
