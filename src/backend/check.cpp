#include <algorithm>
#include <cmath>
#include <cstring>
#include <string_view>

#include "backend/devices.hpp"
#include "backend/spectrum.hpp"
#include "base/fail.hpp"
#include "base/random.hpp"

namespace coverseek {
namespace {

struct SameOnBoth {
  Backend& backend;
  Backend& reference;

  /// Runs `job` on both back ends. Its numbers may differ by `tolerance`, relative L2.
  template <class Job>
  void operator()(std::string_view what, double tolerance, Job job) const {
    const auto actual = job(backend);
    const auto expected = job(reference);
    double error = actual.size() == expected.size() ? 0 : INFINITY;
    double norm = 0;
    for (std::size_t i = 0; i < std::min(actual.size(), expected.size()); ++i) {
      error += (actual[i] - expected[i]) * (actual[i] - expected[i]);
      norm += expected[i] * expected[i];
    }
    if (!(error <= tolerance * tolerance * norm)) {
      fail<GpuError>("the GPU disagrees with the CPU on {} (relative error {:.2g}, limit {:.2g})",
                     what, std::sqrt(error / norm), tolerance);
    }
  }
};

template <class Number = double>
std::vector<Number> numbers(const auto& values) {
  return {values.begin(), values.end()};
}

Matrix<float> random_matrix(std::size_t rows, std::size_t columns, Random& random) {
  Matrix<float> matrix(rows, columns);
  for (float& value : matrix.values()) value = static_cast<float>(random.between(-1, 1));
  return matrix;
}

std::vector<Beat> random_beats(std::size_t count, Random& random) {
  std::vector<Beat> beats(count);
  for (Beat& beat : beats) {
    for (auto& bin : beat) bin = static_cast<std::uint16_t>(random.bits());
  }
  return beats;
}

void check_embedding(const SameOnBoth& compare, Random& random) {
  const std::vector<Beat> beats = random_beats(280, random);
  const Chroma tracks[] = {Chroma(beats).first(133), Chroma(beats).subspan(133)};
  Plan plan{.window = 128, .hop = 4, .power = 1.96, .gain = 5, .pool = Pool::mean};
  const auto embed = [&](Backend& on) {
    return numbers(on.embedder(plan)->embed(tracks).values());
  };
  compare("Fourier magnitudes", 1e-4, embed);
  plan = {.window = 75, .power = 1.96, .gain = 5};
  compare("medians", 1e-4, embed);

  const std::size_t size = coefficient_count(plan.window);
  plan.dictionary = Project{std::vector<float>(size, 0.1F), random_matrix(40, size, random)};
  plan.knee = 0.2F;
  plan.chain = {CentroidDistances{std::vector<float>(40), random_matrix(9, 40, random)},
                Project{std::vector<float>(9, 3.8F), random_matrix(9, 9, random)}};
  compare("sparse codes", 3e-3, embed);
}

/// The k nearest of each query, and the counts within some radii.
std::vector<double> search_answers(VectorIndex& index, Rows queries, std::size_t k) {
  const Matrix<Neighbour> nearest = index.nearest(queries, k, {});
  std::vector<double> answers;
  Radii radii;
  for (std::size_t q = 0; q < nearest.rows(); ++q) {
    for (const Neighbour& neighbour : nearest[q]) {
      answers.insert(answers.end(), {neighbour.distance, static_cast<double>(neighbour.row)});
    }
    for (const Neighbour& neighbour : nearest[q].first(4))
      radii.values.push_back(1.25 * neighbour.distance);
    radii.starts.push_back(radii.values.size());
  }
  for (const auto count : index.count_within(queries, radii)) answers.push_back(count);
  return answers;
}

void check_search(const SameOnBoth& compare, const Matrix<float>& vectors) {
  const auto pointers = row_pointers(vectors);
  const Rows rows{pointers, vectors.columns()};
  // A GPU keeps a short list in shared memory and a long one in global memory. Both are tested.
  using Case = std::pair<Metric, std::size_t>;
  for (const Case& job :
       {Case(Metric::euclidean, 4), Case(Metric::cosine, 4), Case(Metric::euclidean, 1000)}) {
    compare("search", 0, [&](Backend& on) {
      return search_answers(*on.index(rows, job.first), rows.slice(0, job.second > 4 ? 1 : 5),
                            job.second);
    });
  }
}

void check_segments(const SameOnBoth& compare, const Matrix<float>& vectors) {
  std::vector<const float*> pointers;
  std::vector<std::uint32_t> counts;
  for (std::size_t row = 0; counts.size() < 100; row += counts.back()) {
    pointers.push_back(vectors[row].data());
    counts.push_back(1 + counts.size() % 4);
  }
  const Rows tracks{pointers, vectors.columns(), counts};
  using Case = std::pair<Metric, Reduction>;
  for (const Case& job :
       {Case(Metric::cosine, Reduction::min), Case(Metric::euclidean, Reduction::meanmin),
        Case(Metric::euclidean, Reduction::mean), Case(Metric::manhattan, Reduction::meanmin)}) {
    compare("search among segments", 0, [&](Backend& on) {
      return search_answers(*on.segment_index(tracks, job.first, job.second), tracks.slice(1, 3),
                            4);
    });
  }
}

void check_network(const SameOnBoth& compare, Random& random) {
  Network network;
  const auto layer = [&](std::size_t taps, std::size_t inputs, std::size_t outputs) {
    return Layer{taps, random_matrix(outputs, taps * inputs, random),
                 numbers<float>(random_matrix(1, outputs, random).values())};
  };
  network.layers = {layer(4, pitch_classes, 16), layer(3, 16, 16), layer(1, 16, 32)};
  network.head = layer(1, 32, key_dimensions);
  const std::vector<Beat> beats = random_beats(40, random);
  const Chroma tracks[] = {Chroma(beats).first(17), Chroma(beats).subspan(10)};
  const Plan plan = Plan::of(std::make_shared<Network>(std::move(network)));
  compare("the network", 5e-3,
          [&](Backend& on) { return numbers(on.embedder(plan)->embed(tracks).values()); });
}

/// The records of a track whose sections are consecutive parts of `beats`. Of sections with 300
/// `sounding` beats two views are aligned, and of those with 200 three.
std::vector<Harmony> random_records(Sequence beats, std::size_t sections, std::size_t length,
                                    std::uint32_t sounding, Random& random) {
  SectionHeader header{.redundancy = 4.5F, .regularity = 0.3F};
  for (SequenceStatistics& statistics : header.statistics) {
    for (auto& value : statistics.lag_covariance)
      value = static_cast<std::int8_t>(random.below(100));
    statistics.scale = 0.6F;
    statistics.sounding = sounding;
  }
  std::vector<Harmony> records(sections * (header_beats + length));
  for (std::size_t section = 0; section < sections; ++section) {
    Harmony* record = &records[section * (header_beats + length)];
    std::memcpy(record, &header, sizeof header);
    std::ranges::copy(beats.subspan(section * length, length), record + header_beats);
  }
  return records;
}

void check_alignment(const SameOnBoth& compare, Random& random) {
  std::vector<Harmony> beats(longest_sequence);
  std::vector<Signature> signatures(2 * tempo_count);
  for (Harmony& beat : beats) {
    for (auto& bin : beat) bin = static_cast<std::int8_t>(random.between(-21, 21));
  }
  for (Signature& signature : signatures) {
    for (auto& value : signature) value = static_cast<std::int8_t>(random.between(-35, 35));
  }
  // A GPU has other code for each 64 beats of a query. These are a short one of two sections, a
  // song, and the longest, each also at half tempo.
  std::vector<QuerySections> queries;
  for (const auto& [sections, length] :
       {std::pair<std::size_t, std::size_t>{2, 150}, {1, 490}, {1, 1000}}) {
    queries.push_back({{signatures.data(), signatures.data() + sections * tempo_count},
                       random_records(beats, sections, length, 300, random)});
  }
  // The first three tracks are each nearest at one of the queries' tempos. The last is a clip of
  // two sections.
  std::vector<std::vector<Harmony>> records;
  std::vector<Bytes> signature_bytes, record_bytes;
  for (std::size_t track = 0; track < 4; ++track) {
    const std::size_t sections = track < 3 ? 1 : 2;
    signature_bytes.push_back(bytes_of(std::span(signatures).subspan(track, sections)));
    record_bytes.push_back(bytes_of(records.emplace_back(random_records(
        Sequence(beats).subspan(30 * track), sections, 30, track < 3 ? 300 : 200, random))));
  }
  compare("alignment", 0, [&](Backend& on) {
    const auto index = on.sequence_index({signature_bytes, record_bytes});
    std::vector<double> answers;
    // A GPU is sent the harmonies that a query needs, until it has paid to keep them all.
    for (const QuerySections& query : queries) {
      const Ranking ranking = index->rank(query, {.depth = query.size() > 1 ? 4U : 3U, .k = 4});
      answers.push_back(static_cast<double>(ranking.aligned));
      for (const auto& [track, standing, distance, place, best] : ranking.first) {
        for (const auto number : {track, standing, bits_of(distance), place,
                                  bits_of(best.strength()), best.hypothesis().view})
          answers.push_back(number);
      }
    }
    return answers;
  });
}

void check_training(const SameOnBoth& compare, MatrixView<const float> vectors) {
  compare("training", 1e-5, [&](Backend& on) {
    const auto points = on.points(vectors);
    const auto labels = points->assign(vectors.slice(0, 3)).labels;
    const Matrix<double> within = points->scatter(labels, points->class_means(labels, 3));
    const Matrix<double> total = points->scatter(labels, Matrix<float>(3, vectors.columns()));
    std::vector<double> sizes;  // the vectors' signs are arbitrary
    for (const Eigenpairs& pairs : {on.eigenpairs(total, {}, 2), on.eigenpairs(total, within, 2)}) {
      for (const double value : pairs.vectors.values()) sizes.push_back(std::abs(value));
    }
    return sizes;
  });
}

}  // namespace

void check_against(Backend& backend, Backend& reference) {
  const SameOnBoth compare{backend, reference};
  Random random(0);
  check_embedding(compare, random);
  check_network(compare, random);
  const Matrix<float> vectors = random_matrix(1300, 20, random);
  check_search(compare, vectors);
  check_segments(compare, vectors);
  check_alignment(compare, random);
  check_training(compare, vectors.view().slice(0, 300));
}

}  // namespace coverseek
