#pragma once

#include "align/explain.hpp"
#include "catalog/track_writer.hpp"
#include "coverseek/add.hpp"
#include "index/embedding.hpp"
#include "index/sections.hpp"

namespace coverseek {

/// What every job that adds tracks has: the lock, the writer, and a count of what they did.
class Adder {
 public:
  /// Waits for the lock.
  Adder(const Catalog& catalog, const Runtime& runtime)
      : lock(WriteLock::wait(catalog.store(), runtime)), runtime_(runtime) {}

  /// Commits what `change` does with `writer`, and then the new tracks' harmonies and their vectors
  /// under the default model, so that a search can follow at once.
  void commit(const std::function<void()>& change) {
    const Keys keys = writer.commit(change);
    for (const Derivation& data : derived_) derive_and_store(lock, data, keys, runtime_);
  }

  /// Stores those for any other track that lacks them, as after a job that was killed.
  void catch_up() {
    const Keys keys = live_keys(lock.store(), 1);
    for (const Derivation& data : derived_) store_missing(lock, data, keys, runtime_);
  }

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
  std::array<Derivation, 2> derived_{embedding(std::array{Model()}, runtime_), harmonies(runtime_)};
};

}  // namespace coverseek
