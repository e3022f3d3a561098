#include "index/derive.hpp"

#include <chrono>
#include <future>

#include "backend/context.hpp"
#include "base/fail.hpp"

namespace coverseek {
namespace {

using BatchRows = std::vector<TrackRows>;

/// Gives the rows of each batch to `keep`. While this thread computes a batch, a second one keeps
/// the batch before it, and a third reads the batch after it. Only the second uses the database
/// meanwhile.
void derive(const Store& store, const Derivation& derivation, std::span<const Key> keys,
            const Runtime& runtime, const std::function<void(const BatchRows&)>& keep) {
  if (keys.empty()) return;
  Context& context = runtime.context();
  context.expect_work(derivation.track_work * static_cast<double>(keys.size()));
  const auto aside = runtime.threads() == 1 ? std::launch::deferred : std::launch::async;

  // Batches grow until they take about a second: long enough to hide a commit, and short enough to
  // show progress and to lose little to a kill. Long tracks count as several.
  constexpr std::chrono::milliseconds short_batch{500};
  constexpr std::size_t beats_per_track = 1024;
  std::size_t size = std::min(derivation.most_tracks, 256 * context.workers().size());
  const auto batch_at = [&](std::size_t first) {
    return ChromaBatch(store, keys.subspan(first, std::min(size, keys.size() - first)),
                       size * beats_per_track);
  };

  const Progress progress(runtime, derivation.stage, keys.size());
  ChromaBatch previous, current = batch_at(0);
  BatchRows previous_rows;
  for (std::size_t first = 0; first < keys.size(); first += previous.size()) {
    const auto start = std::chrono::steady_clock::now();
    auto storage = std::async(aside, [&] {
      ChromaBatch next = batch_at(first + current.size());
      auto reading = std::async(aside, [&] {
        previous = {};
        next.prefetch();
      });
      if (!previous_rows.empty()) keep(std::exchange(previous_rows, {}));
      reading.get();
      return next;
    });
    BatchRows rows = derivation.compute(keys.subspan(first, current.size()), current.chroma);
    ChromaBatch next = storage.get();
    previous = std::exchange(current, std::move(next));
    previous_rows = std::move(rows);
    if (std::chrono::steady_clock::now() - start < short_batch)
      size = std::min(derivation.most_tracks, 2 * size);
    progress.reach(first);
  }
  keep(previous_rows);
  progress.reach(keys.size());
}

/// Commits the rows that each set lacks. Mostly the sets all lack the same tracks.
class Committer {
 public:
  Committer(const WriteLock& lock, const Derivation& derivation, const Keys& keys)
      : lock_(lock), sets_(derivation.sets) {
    for (const DataSet& set : sets_) {
      Keys both;
      std::ranges::set_union(missing,
                             lacks_.emplace_back(TrackData(lock.store(), set).missing(keys)),
                             std::back_inserter(both));
      missing = std::move(both);
    }
  }

  void operator()(const BatchRows& rows) const {
    lock_.commit([&] {
      for (std::size_t i = 0; i < rows.size(); ++i)
        append_data(lock_, sets_[i],
                    lacks_[i].size() == missing.size() ? rows[i] : lacking(i, rows[i]));
    });
  }

  Keys missing;  ///< from any set

 private:
  [[nodiscard]] TrackRows lacking(std::size_t set, const TrackRows& rows) const {
    TrackData data(sets_[set]);
    data.add(rows);
    return TrackRows::gather(sets_[set], lacks_[set], data.rows_of(lacks_[set]));
  }

  const WriteLock& lock_;
  std::span<const DataSet> sets_;
  std::vector<Keys> lacks_;  // for each set
};

void keep_in(TrackData& data, const Derivation& derivation, const BatchRows& rows) {
  const auto set = std::ranges::find(derivation.sets, data.set().id, &DataSet::id);
  data.add(rows[set - derivation.sets.begin()]);
}

}  // namespace

void derive_and_store(const WriteLock& lock, const Derivation& derivation, const Keys& keys,
                      const Runtime& runtime) {
  derive(lock.store(), derivation, keys, runtime, [&](const BatchRows& rows) {
    lock.commit([&] {
      for (std::size_t i = 0; i < rows.size(); ++i) append_data(lock, derivation.sets[i], rows[i]);
    });
  });
}

void derive_in_memory(const Store& store, const Derivation& derivation, const Keys& keys,
                      TrackData& data, const Runtime& runtime) {
  derive(store, derivation, data.missing(keys), runtime,
         [&](const BatchRows& rows) { keep_in(data, derivation, rows); });
}

std::size_t store_missing(const WriteLock& lock, const Derivation& derivation, const Keys& keys,
                          const Runtime& runtime) {
  const Committer commit(lock, derivation, keys);
  derive(lock.store(), derivation, commit.missing, runtime, std::cref(commit));
  return commit.missing.size();
}

void store_if_possible(const Store& store, const Derivation& derivation, const Keys& keys,
                       TrackData& unstored, const Runtime& runtime) {
  const auto lock = WriteLock::attempt(store);
  if (!lock) return;
  std::string failure;
  const Committer commit(*lock, derivation, keys);
  derive(store, derivation, commit.missing, runtime, [&](const BatchRows& rows) {
    try {
      if (failure.empty()) return commit(rows);
    } catch (const Error& error) {
      failure = error.what();
    }
    keep_in(unstored, derivation, rows);
  });
  if (!failure.empty())
    runtime.notice(fmt::format("{}; so what was computed is kept in memory only", failure));
}

void ensure_data(const Store& store, const Derivation& derivation, const Keys& keys,
                 TrackData& data, const Runtime& runtime) {
  data.map(store);
  const Keys missing = data.missing(keys);
  if (missing.empty()) return;
  store_if_possible(store, derivation, missing, data, runtime);
  data.map(store);
  constexpr double noticeable_work = 2e11;  // a second or two
  const auto left = data.missing(missing).size();
  if (derivation.track_work * static_cast<double>(left) > noticeable_work) {
    runtime.notice(
        fmt::format("{} is read-only or has a writer, so {} tracks are embedded for this job "
                    "alone; `coverseek embed` stores them once it can be written to",
                    store.folder().string(), left));
  }
  derive_in_memory(store, derivation, missing, data, runtime);
}

}  // namespace coverseek
