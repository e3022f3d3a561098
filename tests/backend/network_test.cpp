#include "model/parameters.hpp"
#include "support/backends.hpp"
#include "support/property.hpp"
#include "support/reference.hpp"
#include "support/samples.hpp"
#include "support/songs.hpp"

namespace coverseek {
namespace {

class Networks : public BackendTest {
 protected:
  /// Each layer is its taps and its outputs.
  Plan random_network(const std::vector<std::array<std::size_t, 2>>& layers) {
    Network network;
    std::size_t inputs = pitch_classes;
    const auto layer = [&](std::size_t taps, std::size_t outputs) {
      const std::size_t depth = taps * std::exchange(inputs, outputs);
      return Layer{taps, normal_matrix(outputs, depth, random, std::sqrt(2.0 / double(depth))),
                   uniform_vector(outputs, random, -0.1, 0.1)};
    };
    for (const auto [taps, outputs] : layers) network.layers.push_back(layer(taps, outputs));
    network.head = layer(1, key_dimensions);
    return Plan::of(std::make_shared<Network>(std::move(network)));
  }

  double worst_error(const Plan& plan, const std::vector<std::vector<Beat>>& tracks) {
    const Matrix<float> vectors =
        backend->embedder(plan)->embed(std::vector<Chroma>(tracks.begin(), tracks.end()));
    double worst = 0;
    for (std::size_t i = 0; i < tracks.size(); ++i)
      worst =
          std::max(worst, relative_error(vectors[i], reference::embed(*plan.network, tracks[i])));
    return worst;
  }

  Random random{2};
};

TEST_P(Networks, EqualTheDefinitionForAnyShapeAndLength) {
  check_property(static_cast<int>(scaled(15, 3)), [&] {
    std::vector<std::array<std::size_t, 2>> layers(any_between(1, 4));
    for (auto& layer : layers)
      layer = {std::array<std::size_t, 4>{1, 3, 4, 4}[random.below(4)],
               16 * any_between(1, scaled(7, 2))};
    const Plan plan = random_network(layers);
    std::vector<std::vector<Beat>> tracks(any_between(1, scaled(6, 3)));
    for (auto& track : tracks) {
      track = random_chroma(plan.window + any_between(0, scaled(70, 20)), random);
      track[random.below(track.size())] = {};
    }
    RC_ASSERT(worst_error(plan, tracks) < 3e-3);
  });
}

TEST_P(Networks, TheBuiltInOne) {
  const Plan plan = Plan::of(built_in_parameters().network);
  std::vector<std::vector<Beat>> tracks{performance(1).chroma, std::vector<Beat>(8)};
  tracks[0].resize(scaled(203, 27));
  EXPECT_LT(worst_error(plan, tracks), 5e-3);
  EXPECT_EQ(backend->embedder(plan)->embed({}).rows(), 0);
}

TEST_P(Networks, TransposingATrackRotatesItsVector) {
  const auto track = random_chroma(30, random);
  const auto higher = transposed(track, 5);
  const Matrix<float> vectors = backend->embedder(random_network({{4, 16}, {3, 16}}))
                                    ->embed(std::vector<Chroma>{track, higher});
  std::vector<float> rotated(vectors[0].begin(), vectors[0].end());
  std::ranges::rotate(rotated, rotated.end() - 5 * key_dimensions);
  EXPECT_LT(relative_error(vectors[1], rotated), 1e-3);
  EXPECT_GT(relative_error(vectors[1], vectors[0]), 1e-2);
}

TEST_P(Networks, WeightsThatAllAgreeDoNotOverflowASum) {
  Plan plan = random_network({{1, 256}, {4, 16}});
  Network network = *plan.network;
  std::ranges::fill(network.layers[0].matrix.values(), 0);
  std::ranges::fill(network.layers[0].bias, 1);
  std::ranges::fill(network.layers[1].matrix.values(), 1);
  EXPECT_LT(worst_error(Plan::of(std::make_shared<Network>(network)), {random_chroma(8, random)}),
            3e-3);
}

ON_EVERY_BACKEND(Networks);

}  // namespace
}  // namespace coverseek
