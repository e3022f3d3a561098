#include <chrono>
#include <cmath>

#include "align/harmony.hpp"
#include "align/signatures.hpp"
#include "backend/context.hpp"
#include "backend/devices.hpp"
#include "backend/distance.hpp"
#include "backend/spectrum.hpp"
#include "base/fail.hpp"
#include "chroma/tempo_views.hpp"
#include "coverseek/diagnostics.hpp"
#include "model/parameters.hpp"
#include "synth/collection.hpp"
#include "train/algebra.hpp"
#include "train/fit.hpp"

namespace coverseek {
namespace {

/// Searching a track costs far less than embedding it, so the search stages get more vectors than
/// there are tracks. The limits are the sizes of the Million Song Dataset and of its test list.
constexpr std::size_t vectors_per_track = 100;
constexpr std::size_t most_vectors = 1'000'000;
constexpr std::size_t most_queries = 5236;
constexpr std::size_t search_dimensions = 100;
constexpr std::size_t covers_per_query = 4;
constexpr std::size_t longest_window = 128;

class Benchmark {
 public:
  Benchmark(std::size_t tracks, const Runtime& runtime) : runtime_(runtime) {
    Context& context = runtime.context();
    if (context.options().device != Device::cuda) devices_.push_back(&context.cpu());
    try {
      if (context.options().device != Device::cpu) devices_.push_back(&context.gpu());
    } catch (const GpuError& error) {
      runtime.notice(error.what());
    }
    const Collection collection({.tracks = tracks, .covers = tracks});
    tracks_ = collection.tracks(0, tracks, context.workers());
    for (Track& track : tracks_) {
      track.chroma = looped(track.chroma, std::max(track.chroma.size(), longest_window));
      chroma_.emplace_back(track.chroma);
    }
    for (const Names& clique : collection.cliques()) {
      labels_.of_row.insert(labels_.of_row.end(), clique.size(), labels_.classes++);
    }
  }

  void run_embedding() {
    embed("the default model (seek)", Model().parameters());
    Parameters model{.recipe = Recipe::parse("ftm,pool=mean,chain=none")};
    embed("2D-FMC and mean", model);
    model.recipe = Recipe::parse("ftm");
    embed("2D-FMC and median (ftm)", model);

    model.recipe = Recipe::parse("klda");
    Matrix<float> windows;
    time("train: draw windows", model.recipe.samples, "windows", [&](Backend& device) {
      Random random(0);
      windows = sample_windows(device, make_plan(model), chroma_, model.recipe.samples, random);
    });
    time("train: PCA and k-means", windows.rows(), "windows", [&](Backend& device) {
      Random random(0);
      model.dictionary = fit_dictionary(device, windows, model.recipe, random, runtime_);
    });
    const Matrix<float> codes = embed("sparse codes and median", model);
    time("train: LDA", codes.rows(), "tracks", [&](Backend& device) {
      model.stages.assign(1, fit_lda(device, codes, labels_, model.recipe.chain[0].size.value, {}));
    });
    const Plan plan = make_plan(model);
    time("LDA projection (klda)", codes.rows(), "tracks",
         [&](Backend& device) { device.chain(plan.chain)->apply(codes); });
  }

  void run_alignment() {
    QueryMaker make_queries(Model(), runtime_);
    const QuerySections query = make_queries({chroma_.data(), 1}, {}, true)[0];
    TrackEmbedder embedder(make_plan(Model().parameters()), runtime_);
    const SignedTracks found = sign_tracks(chroma_, embedder);
    std::vector<std::vector<Harmony>> records(chroma_.size());
    std::vector<Bytes> signature_bytes, record_bytes(chroma_.size());
    runtime_.context().workers().for_each(chroma_.size(), [&](std::size_t i, std::size_t) {
      record_bytes[i] = bytes_of(records[i] = records_of(chroma_[i]));
    });
    for (std::size_t first = 0; const std::size_t count : found.sections)
      signature_bytes.push_back(bytes_of(
          std::span(found.signatures).subspan(std::exchange(first, first + count), count)));

    std::map<Backend*, std::unique_ptr<SequenceIndex>> indexes;
    const auto rank = [&](std::size_t depth) {
      return [&, depth](Backend& device) {
        if (!indexes[&device])
          indexes[&device] = device.sequence_index({signature_bytes, record_bytes});
        return indexes[&device]->rank(query, {.depth = depth, .k = 10});
      };
    };
    const std::size_t all = chroma_.size();
    agree("send the harmonies, and align", all, "pairs", rank(all));
    for (Backend* device : devices_) rank(all)(*device);  // after which a GPU keeps them
    agree(fmt::format("align a query with {} tracks", all), all, "pairs", rank(all));
    agree("scan the signatures in 36 views", all, "tracks", rank(0));
  }

  void run_search() {
    Random random(0);
    Matrix<float> vectors(std::min(most_vectors, vectors_per_track * tracks_.size()),
                          search_dimensions);
    for (float& value : vectors.values())
      value = static_cast<float>(random.uniform() - random.uniform());
    const auto pointers = row_pointers(vectors);
    const Rows rows{pointers, search_dimensions};
    const Rows queries = rows.slice(0, std::min(most_queries, rows.size()));
    Radii radii;  // distances to random rows, which are the costly case for exact ranks
    for (const float* query : queries.pointers) {
      for (std::size_t i = 0; i < covers_per_query; ++i) {
        radii.values.push_back(exact_distance(Metric::euclidean, query,
                                              rows[random.below(rows.size())], rows.dimensions));
      }
      std::ranges::sort(std::span(radii.values).last(covers_per_query));
      radii.starts.push_back(radii.values.size());
    }

    std::map<Backend*, std::unique_ptr<VectorIndex>> indexes;
    time("load the vectors", rows.size(), "vectors", [&](Backend& device) {
      indexes[&device] = device.index(rows, Metric::euclidean);
      indexes[&device]->nearest(queries.slice(0, 8), 1, {});
    });
    const auto against_all = [&](std::string_view job) {
      return fmt::format("{} in {} vectors", job, rows.size());
    };
    agree(against_all("top 100"), queries.size(), "queries",
          [&](Backend& device) { return indexes[&device]->nearest(queries, 100, {}); });
    agree(against_all("exact ranks"), queries.size(), "queries",
          [&](Backend& device) { return indexes[&device]->count_within(queries, radii); });
    agree(against_all("one query"), 1, "queries",
          [&](Backend& device) { return indexes[&device]->nearest(queries.slice(0, 1), 100, {}); });
  }

  std::vector<Timing> timings;

 private:
  void time(const std::string& stage, std::size_t items, const char* unit,
            const std::function<void(Backend&)>& job) {
    const Progress progress(runtime_, stage, devices_.size());
    for (std::size_t i = 0; i < devices_.size(); progress.reach(++i)) {
      const auto start = std::chrono::steady_clock::now();
      job(*devices_[i]);
      const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
      timings.push_back({stage, devices_[i]->name(), items, unit, taken.count()});
    }
  }

  /// Times a job that every device must answer alike, and returns the answer.
  template <class Job, class Same = std::equal_to<>>
  std::invoke_result_t<Job, Backend&> agree(const std::string& stage, std::size_t items,
                                            const char* unit, Job job, Same same = {}) {
    std::vector<std::invoke_result_t<Job, Backend&>> answers;
    time(stage, items, unit, [&](Backend& device) { answers.push_back(job(device)); });
    if (answers.size() > 1 && !same(answers[0], answers[1]))
      fail("the devices disagree on '{}'", stage);
    return std::move(answers[0]);
  }

  Matrix<float> embed(const std::string& stage, const Parameters& model) {
    const Plan plan = make_plan(model);
    const auto close = [&](const Matrix<float>& a, const Matrix<float>& b) {
      const std::size_t size = a.values().size();
      return fixed_order_sum<Term::squared_difference>(a.data(), b.data(), size) <=
             std::pow(plan.network ? 1e-2 : 3e-3, 2) *
                 fixed_order_sum<Term::product>(a.data(), a.data(), size);
    };
    return agree(
        stage, chroma_.size(), "tracks",
        [&](Backend& device) { return device.embedder(plan)->embed(chroma_); }, close);
  }

  const Runtime& runtime_;
  std::vector<Backend*> devices_;
  std::vector<Track> tracks_;
  std::vector<Chroma> chroma_;
  Labels labels_;
};

}  // namespace

std::vector<Timing> benchmark(std::size_t tracks, const Runtime& runtime) {
  // Fewer tracks are too few to train klda, and more would not fit in a workstation's memory.
  if (tracks < 250 || tracks > 200'000)
    fail<UsageError>("the benchmark takes 250 to 200000 tracks, not {}", tracks);
  Benchmark stages(tracks, runtime);
  stages.run_embedding();
  stages.run_search();
  stages.run_alignment();
  return std::move(stages.timings);
}

}  // namespace coverseek
