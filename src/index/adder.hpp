#pragma once

#include "align/path.hpp"
#include "catalog/track_writer.hpp"
#include "coverseek/add.hpp"
#include "index/embedding.hpp"

namespace coverseek {

/// What every job that adds tracks has: the lock, the writer, and a count of what they did.
class Adder {
 public:
  /// Waits for the lock.
  Adder(const Catalog& catalog, const Runtime& runtime)
      : lock(WriteLock::wait(catalog.store(), runtime)), runtime_(runtime) {}

  /// Commits what `change` does with `writer`, and then the default model's vectors of the new
  /// tracks, so that a search can follow at once.
  void commit(const std::function<void()>& change) {
    derive_and_store(lock, default_vectors_, writer.commit(change), runtime_);
  }

  /// Stores those vectors for any other track that lacks them, as after a job that was killed.
  void catch_up() { store_missing(lock, default_vectors_, live_keys(lock.store(), 1), runtime_); }

  /// Counts what `put` does with a track. Returns its key, or 0 if `input` had to be skipped.
  Key count(const std::string& input, const auto& put) try {
    using enum TrackWriter::Outcome;
    const auto [key, outcome] = put();
    ++(outcome == added || outcome == updated ? report.added : report.unchanged);
    report.updated += outcome == updated ? 1 : 0;
    report.moved += outcome == moved ? 1 : 0;
    return key;
  } catch (const Conflict& conflict) {
    report.skipped.push_back({input, conflict.what()});
    return 0;
  }

  /// Commits tracks that came from no file.
  void add(std::span<const Track> tracks) {
    commit([&] {
      for (const Track& track : tracks) count(track.id, [&] { return writer.put(track, ""); });
    });
  }

  const WriteLock lock;
  TrackWriter writer{lock, [this](Chroma a, Chroma b) { return verdict_on(a, b, runtime_); }};
  AddReport report;

 private:
  const Runtime& runtime_;
  Derivation default_vectors_ = embedding(std::array{Model()}, runtime_);
};

}  // namespace coverseek
