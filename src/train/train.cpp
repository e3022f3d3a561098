#include "coverseek/train.hpp"

#include <map>
#include <set>

#include "backend/context.hpp"
#include "backend/spectrum.hpp"
#include "base/eigen.hpp"
#include "base/fail.hpp"
#include "chroma/tempo_views.hpp"
#include "index/embedding.hpp"
#include "model/parameters.hpp"
#include "train/algebra.hpp"
#include "train/fit.hpp"
#include "train/training_set.hpp"

namespace coverseek {
namespace {

/// Lowers or refuses each size that the training data is too small for, before any time is spent.
void settle_sizes(Recipe& recipe, std::size_t windows, const TrainingSet& set,
                  const Runtime& runtime) {
  std::size_t inputs = coefficient_count(recipe.window);
  const auto settle_projection = [&](Size& size, auto name, std::size_t rows,
                                     std::string_view what) {
    settle(
        size, name, std::min(inputs, rows - 1),
        inputs < rows ? "the dimensions of its input" : fmt::format("one less than the {}", what),
        runtime);
  };
  if (recipe.atoms.value > 0) {
    settle_projection(recipe.components, "components", windows, "windows");
    settle(recipe.atoms, "atoms", windows, "the windows drawn", runtime);
    inputs = recipe.atoms.value;
  }
  for (Stage& stage : recipe.chain) {
    if (stage.kind == Stage::Kind::kmeans)
      settle(stage.size, "kmeans", set.fitted, "the tracks", runtime);
    if (stage.kind == Stage::Kind::pca) settle_projection(stage.size, "pca", set.fitted, "tracks");
    if (stage.kind == Stage::Kind::lda) {
      // Lowered to one dimension, and scaled to unit length, every vector would be 1 or −1.
      if (!stage.size.chosen && set.labels.classes < 3)
        fail("LDA needs tracks of at least three cliques");
      settle_projection(stage.size, "lda", set.labels.classes, "classes");
    }
    if (stage.has_size()) inputs = stage.size.value;
  }
}

/// About how many multiply-adds the whole job takes.
double training_work(const Recipe& recipe, std::size_t windows, std::size_t tracks) {
  constexpr double kmeans_rounds = 20;
  auto inputs = static_cast<double>(coefficient_count(recipe.window));
  const auto atoms = static_cast<double>(recipe.atoms.value);
  const auto rows = static_cast<double>(tracks);
  double work =
      inputs * atoms * (kmeans_rounds * static_cast<double>(windows) + typical_windows * rows);
  if (atoms > 0) inputs = atoms;
  for (const Stage& stage : recipe.chain) {
    if (!stage.has_size()) continue;
    const auto outputs = static_cast<double>(stage.size.value);
    work += stage.kind == Stage::Kind::kmeans ? kmeans_rounds * rows * inputs * outputs
                                              : (rows + 4 * inputs) * inputs * inputs;
    inputs = outputs;
  }
  return work;
}

void record_provenance(Parameters& parameters, const TrainingSet& set, const Store& store) {
  const auto entries = track_entries(store, std::span(set.keys).first(set.fitted));
  std::set<std::string> front_ends;
  for (const TrackEntry& entry : entries) front_ends.insert(entry.track.front_end);
  parameters.provenance.tracks = set.keys.size();
  parameters.provenance.cliques = set.cliques;
  parameters.provenance.front_ends.assign(front_ends.begin(), front_ends.end());
  for (const std::size_t row : set.lda_rows) {
    if (set.cliques > 0 && row < set.fitted)
      parameters.labelled.push_back(entries[row].fingerprint);
  }
  std::ranges::sort(parameters.labelled);
}

/// Costly results that later recipes of one call reuse. Reusing them never changes a model.
struct SharedWork {
  std::map<std::string, Project> dictionaries;  ///< by their settings and data sizes
  std::map<std::string, TrackData> pooled;  ///< by the hash of the pooling; only the latest is kept
};

struct ChainFitter {
  Backend& backend;
  const TrainingSet& set;
  SharedWork& shared;
  Random random;
  const Runtime& runtime;

  /// Fits each stage on what the stages before it make of the pooled vectors.
  void fit_all(const Store& store, Parameters& parameters) {
    Matrix<float> vectors;
    std::size_t applied = 0;
    for (const Stage& stage : parameters.recipe.chain) {
      if (!stage.is_fitted()) continue;
      const Plan plan = make_plan(parameters);
      vectors = parameters.stages.empty()
                    ? embed_with_copies(store, plan, parameters.recipe.copies)
                    : backend.chain(std::span(plan.chain).subspan(applied))->apply(vectors);
      applied = plan.chain.size();
      parameters.stages.push_back(fit(stage, vectors, parameters.recipe));
    }
  }

  /// A row for each track of the set.
  Matrix<float> embed_originals(const Store& store, const Plan& plan) {
    const Plan pooling = plan.pooling();
    const DataSet kind{.id = hash_of(pooling), .columns = pooling.dimensions()};
    if (!shared.pooled.contains(kind.id)) shared.pooled = {{kind.id, TrackData(kind)}};
    TrackData& data = shared.pooled.at(kind.id);
    derive_in_memory(store, embedding(pooling, kind, runtime), set.keys, data, runtime);
    Matrix<float> pooled(set.keys.size(), kind.columns);
    for (float* next = pooled.data(); const float* row : data.vectors_of(set.keys))
      next = std::copy_n(row, kind.columns, next);
    if (plan.chain.empty()) return pooled;
    return backend.chain(plan.chain)->apply(pooled);
  }

  /// A row for each track of the set, and then as many again for each round of copies.
  Matrix<float> embed_with_copies(const Store& store, const Plan& plan, std::size_t rounds) {
    Matrix<float> originals = embed_originals(store, plan);
    if (rounds == 0) return originals;
    Matrix<float> all((rounds + 1) * set.keys.size(), plan.dimensions());
    float* next = std::ranges::copy(originals.values(), all.data()).out;
    TrackEmbedder embed(plan, runtime);
    for (std::size_t round = 0; round < rounds; ++round) {
      for_each_batch(set.keys, 2048, runtime, "embedding copies", [&](auto keys) {
        const std::uint64_t seed = random.bits();
        for (std::size_t first = 0; first < keys.size();) {
          const ChromaBatch tracks(store, keys.subspan(first), batch_beats);
          std::vector<std::vector<Beat>> copies(tracks.size());
          runtime.context().workers().for_each(tracks.size(), [&](std::size_t i, std::size_t) {
            Random own(seed, first + i);
            copies[i] = altered_copy(tracks.chroma[i], own);
            copies[i] = looped(copies[i], std::max(copies[i].size(), plan.window));
          });
          const Matrix<float> vectors = embed(std::vector<Chroma>(copies.begin(), copies.end()));
          next = std::ranges::copy(vectors.values(), next).out;
          first += tracks.size();
        }
      });
    }
    return all;
  }

  Step fit(const Stage& stage, const Matrix<float>& vectors, const Recipe& recipe) {
    const MatrixView<const float> listed = vectors.view().slice(0, set.fitted);
    if (stage.kind == Stage::Kind::kmeans) return centroids(listed, stage.size.value);
    if (stage.kind == Stage::Kind::hubs) return fit_hubs(listed);
    const Progress progress(runtime, stage.kind == Stage::Kind::pca ? "PCA" : "LDA", 1);
    Project projection = stage.kind == Stage::Kind::pca
                             ? fit_pca(backend, listed, stage.size.value)
                             : discriminants(vectors, stage.size.value, recipe);
    progress.reach(1);
    return projection;
  }

  /// Fits LDA. Each altered copy has the class of the track that it was made from.
  Project discriminants(const Matrix<float>& vectors, std::size_t count, const Recipe& recipe) {
    std::vector<std::size_t> rows;
    Labels labels{.classes = set.labels.classes};
    for (std::size_t round = 0; round <= recipe.copies; ++round) {
      for (const std::size_t row : set.lda_rows) rows.push_back(round * set.keys.size() + row);
      std::ranges::copy(set.labels.of_row, std::back_inserter(labels.of_row));
    }
    return fit_lda(backend, gather_rows(vectors, rows), labels, count, recipe.shrinkage);
  }

  CentroidDistances centroids(MatrixView<const float> vectors, std::size_t count) {
    const Matrix<float> mean = mean_of(*backend.points(vectors), vectors.rows());
    Matrix<float> centred(vectors);
    as_eigen(centred).rowwise() -= as_eigen(mean[0]).transpose();
    return {{mean[0].begin(), mean[0].end()}, fit_kmeans(backend, centred, count, random, runtime)};
  }
};

Model fit_model(const Store& store, const Recipe& recipe, const TrainOptions& options,
                SharedWork& shared, const Runtime& runtime) {
  if (!recipe.needs_training()) return Model(recipe);
  Recipe::parse(recipe.full_text());  // which checks every setting
  if (recipe.needs_cliques() && !options.cliques) {
    fail<UsageError>("'{}' learns from covers, so it needs a list of cliques (--cliques)",
                     recipe.name());
  }
  Random random(options.seed);
  Parameters parameters{.recipe = recipe, .provenance = {.seed = options.seed}};
  const TrainingSet set = choose_training_set(store, parameters.recipe, options, random, runtime);
  const ChromaBatch tracks(store, std::span(set.keys).first(set.fitted));
  record_provenance(parameters, set, store);
  if (recipe.network) {
    parameters.network = fit_network(tracks.chroma, set, random, runtime);
    if (parameters.network == built_in_parameters().network)
      return Model(recipe);  // which learned nothing
    return {std::move(parameters), recipe.name()};
  }

  const Plan windowing = make_plan(parameters);
  std::size_t windows = 0;
  for (const Chroma track : tracks.chroma)
    windows += windowing.windows(std::max(track.size(), recipe.window));
  windows = std::min(windows, recipe.samples);
  settle_sizes(parameters.recipe, windows, set, runtime);

  runtime.context().expect_work(training_work(parameters.recipe, windows, set.keys.size()));
  return runtime.context().run([&](Backend& backend) {
    Parameters fitted = parameters;
    const Recipe& sizes = fitted.recipe;
    if (sizes.atoms.value > 0) {
      const std::string inputs =
          fmt::format("{} {} {} {} {}", hash_of(windowing.pooling()), set.fitted, windows,
                      sizes.components.value, sizes.atoms.value);
      if (!shared.dictionaries.contains(inputs)) {
        Random own(options.seed, 1);
        Matrix<float> drawn = sample_windows(backend, windowing, tracks.chroma, windows, own);
        shared.dictionaries.emplace(inputs,
                                    fit_dictionary(backend, std::move(drawn), sizes, own, runtime));
      }
      fitted.dictionary = shared.dictionaries.at(inputs);
    }
    ChainFitter{backend, set, shared, random, runtime}.fit_all(store, fitted);
    return Model(std::move(fitted), parameters.recipe.name());
  });
}

}  // namespace

std::vector<Model> train(const Catalog& catalog, std::span<const Recipe> recipes,
                         const TrainOptions& options, const Runtime& runtime) {
  SharedWork shared;
  std::vector<Model> models;
  for (const Recipe& recipe : recipes)
    models.push_back(fit_model(catalog.store(), recipe, options, shared, runtime));
  return models;
}

Model train(const Catalog& catalog, const Recipe& recipe, const TrainOptions& options,
            const Runtime& runtime) {
  return train(catalog, std::span(&recipe, 1), options, runtime)[0];
}

}  // namespace coverseek
