// Fits the built-in network to a catalog. Its layers stay as they are. Its head is followed by a
// partial whitening, which reduces the directions in which this catalog's vectors vary most, or in
// which its covers differ most. A fit is kept only if it clearly ranks better.

#include <Eigen/Eigenvalues>

#include "align/signatures.hpp"
#include "base/eigen.hpp"
#include "base/fail.hpp"
#include "model/parameters.hpp"
#include "train/training_set.hpp"

namespace coverseek {
namespace {

using Square = Eigen::Matrix<float, key_dimensions, key_dimensions>;
using Parts = Eigen::Matrix<float, key_dimensions, pitch_classes>;

/// A query whose right answers are known: its listed covers, or else the track that it is an
/// altered copy of.
struct Example {
  Parts vector;
  std::uint32_t self;
  std::vector<std::uint32_t> answers;
};

/// Examples to fit on, and examples of other songs to test on.
std::array<std::vector<Example>, 2> examples_of(std::span<const Chroma> tracks,
                                                const Matrix<float>& vectors,
                                                const TrainingSet& set, TrackEmbedder& embed,
                                                Random& random) {
  constexpr std::size_t most = 4000;
  std::vector<std::vector<std::uint32_t>> classes(set.labels.classes);
  for (std::size_t i = 0; i < set.lda_rows.size(); ++i)
    classes[set.labels.of_row[i]].push_back(set.lda_rows[i]);
  const auto chosen = random.sample(std::min(most, set.lda_rows.size()), set.lda_rows.size());

  const bool has_covers = set.cliques > 0;
  std::vector<std::vector<Beat>> copies;
  for (std::size_t i = 0; i < chosen.size() && !has_covers; ++i) {
    const Chroma track = tracks[set.lda_rows[chosen[i]]];
    copies.push_back(altered_copy(track.first(std::min(track.size(), longest_sequence)), random));
  }
  const Matrix<float> altered = embed(std::vector<Chroma>(copies.begin(), copies.end()));

  std::array<std::vector<Example>, 2> halves;
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    const std::uint32_t row = set.lda_rows[chosen[i]], song = set.labels.of_row[chosen[i]];
    Example example{Parts::Map((has_covers ? vectors[row] : altered[i]).data()),
                    has_covers ? row : no_track, classes[song]};
    std::erase(example.answers, example.self);
    halves[song % 2].push_back(std::move(example));
  }
  return halves;
}

/// A scatter of a few vectors is mostly chance, so each starts as if from 50 that vary alike in
/// every direction.
Eigen::MatrixXd even_scatter() {
  return Eigen::MatrixXd::Identity(key_dimensions, key_dimensions) * 50 / key_dimensions;
}

Eigen::MatrixXd total_scatter(const Matrix<float>& vectors) {
  Eigen::MatrixXd scatter = even_scatter();
  for (std::size_t row = 0; row < vectors.rows(); ++row) {
    const auto parts = Parts::Map(vectors[row].data());
    scatter += (parts * parts.transpose()).cast<double>();
  }
  return scatter;
}

/// The scatter of the differences between each example and a right answer, in their best key.
Eigen::MatrixXd scatter_within(std::span<const Example> examples, const Matrix<float>& vectors,
                               Random& random) {
  Eigen::MatrixXd scatter = even_scatter();
  for (const auto& [vector, self, answers] : examples) {
    Parts answer = Parts::Map(vectors[answers[random.below(answers.size())]].data());
    Parts least = vector - answer;
    for (std::size_t key = 1; key < pitch_classes; ++key) {
      std::rotate(answer.data(), answer.data() + key_dimensions,
                  answer.data() + network_dimensions);
      if ((vector - answer).squaredNorm() < least.squaredNorm()) least = vector - answer;
    }
    scatter += (least * least.transpose()).cast<double>();
  }
  return scatter;
}

/// Appends maps that whiten the scatter more and more.
void add_whitenings(const Eigen::MatrixXd& scatter, std::vector<Square>& maps) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> axes(scatter);
  for (const double power : {0.15, 0.3, 0.5}) {
    const Eigen::VectorXd scales =
        (axes.eigenvalues() / axes.eigenvalues().mean()).array().pow(-power);
    maps.emplace_back((axes.eigenvectors() * scales.asDiagonal() * axes.eigenvectors().transpose())
                          .cast<float>());
  }
}

/// Each example's mean logarithm of its answers' ranks, once every vector has gone through `map`.
Eigen::ArrayXd log_ranks(const Square& map, const Matrix<float>& vectors,
                         std::span<const Example> test, const Runtime& runtime) {
  std::vector<Signature> signatures(vectors.rows());
  std::vector<Bytes> tracks;
  for (std::size_t row = 0; row < vectors.rows(); ++row) {
    signatures[row] =
        signature_of({Parts(map * Parts::Map(vectors[row].data())).data(), network_dimensions});
    tracks.push_back(bytes_of(signatures[row]));
  }
  OnDevice<SequenceIndex> index(runtime,
                                [&](Backend& device) { return device.sequence_index({tracks}); });
  Eigen::ArrayXd means = Eigen::ArrayXd::Zero(test.size());
  const Progress progress(runtime, "testing the fit", test.size());
  for (std::size_t q = 0; q < test.size(); progress.reach(++q)) {
    const auto query =
        QueryMaker::of_vector({Parts(map * test[q].vector).data(), network_dimensions});
    const RankRequest request{.self = test[q].self, .watched = test[q].answers};
    for (const Ranked& answer : index(&SequenceIndex::rank, query, request).watched)
      means[static_cast<Eigen::Index>(q)] +=
          std::log(answer.place) / static_cast<double>(test[q].answers.size());
  }
  return means;
}

}  // namespace

std::shared_ptr<const Network> fit_network(std::span<const Chroma> tracks, const TrainingSet& set,
                                           Random& random, const Runtime& runtime) {
  if (set.labels.classes < 2)
    fail("a network needs covers of at least two works, to be fitted and tested");
  std::shared_ptr<const Network> built_in = built_in_parameters().network;
  TrackEmbedder embed(Plan::of(built_in), runtime);
  Matrix<float> vectors(tracks.size(), network_dimensions);
  for_each_batch(tracks, 2048, runtime, "embedding", [&](auto some) {
    const Matrix<float> batch = embed(some);
    std::ranges::copy(batch.values(), vectors[some.data() - tracks.data()].begin());
  });
  const auto [known, test] = examples_of(tracks, vectors, set, embed, random);
  std::vector<Square> maps;
  add_whitenings(total_scatter(vectors), maps);
  // From altered copies it would learn only our alterations, and pass the test for that reason.
  if (set.cliques > 0) add_whitenings(scatter_within(known, vectors, random), maps);

  const Eigen::ArrayXd before = log_ranks(Square::Identity(), vectors, test, runtime);
  std::optional<Square> best;
  double best_gain = 0.02;  // ranks that are better by less than 2% are not worth a change
  for (const Square& map : maps) {
    const Eigen::ArrayXd gains = before - log_ranks(map, vectors, test, runtime);
    const double error =
        std::sqrt((gains - gains.mean()).square().sum()) / static_cast<double>(gains.size());
    if (gains.mean() <= std::max(best_gain, 3 * error)) continue;
    best_gain = gains.mean();
    best = map;
  }
  if (!best) {
    runtime.notice("no fit does clearly better on these tracks, so the model is the built-in one");
    return built_in;
  }
  Network fitted = *built_in;
  as_eigen(fitted.head.matrix) = *best * as_eigen(fitted.head.matrix);
  auto bias = Eigen::VectorXf::Map(fitted.head.bias.data(), key_dimensions);
  bias = *best * bias;
  return std::make_shared<Network>(std::move(fitted));
}

}  // namespace coverseek
