#pragma once

#include <memory>
#include <string>
#include <vector>

#include "align/path.hpp"
#include "backend/backend.hpp"
#include "index/track_vectors.hpp"

namespace coverseek {

/// A vector to rank the candidates by, and the track that it belongs to, if any.
struct Probe {
  const float* vector = nullptr;
  Key self = 0;
  TimedChroma track;  ///< for reranking; may be empty
};

/// A catalog's vectors on a device, with the rules that `search` and `eval` share.
class Ranker {
 public:
  Ranker(const Store& store, const Model& model, Keys keys, Runtime runtime);

  [[nodiscard]] const TrackVectors& vectors() const { return vectors_; }
  [[nodiscard]] std::size_t size() const { return vectors_.keys().size(); }
  [[nodiscard]] double distance(const float* query, Key key) const;

  /// Picks the device for a job of this many queries, each to be aligned with so many tracks, and
  /// returns its name.
  std::string prepare(std::size_t queries, std::size_t aligned);
  /// How many candidates are reranked for each query.
  [[nodiscard]] std::size_t depth() const { return std::min(depth_, size()); }

  /// At most `k` for each probe, without its own track. Equal distances go by id.
  std::vector<std::vector<Neighbour>> nearest(std::span<const Probe> probes, std::size_t k);

  /// See `VectorIndex::count_within`.
  std::vector<std::uint32_t> count_within(std::span<const float* const> queries,
                                          const Radii& radii);

  /// Puts each run of entries that are `tied` in the order of their rows' ids.
  template <class Entry, class Tied>
  void order_ties(std::vector<Entry>& list, Tied tied) const {
    for (auto first = list.begin(), end = first; first != list.end(); first = end) {
      end = std::find_if(first + 1, list.end(),
                         [&](const Entry& entry) { return !tied(entry, *first); });
      if (end - first == 1) continue;
      std::map<Key, Entry> entries;
      Keys keys;
      for (const Entry& entry : std::span(first, end))
        entries[keys.emplace_back(vectors_.keys()[entry.row])] = entry;
      for (const Key key : ordered_by_id(store_, keys)) *first++ = entries[key];
    }
  }

 private:
  void check_finite(std::span<const float* const> vectors) const;
  void order_ids();

  const Store& store_;
  Runtime runtime_;
  std::string model_name_;
  Metric metric_;
  std::size_t depth_;
  TrackVectors vectors_;
  Backend* backend_ = nullptr;
  std::unique_ptr<VectorIndex> index_;
  std::vector<std::uint32_t> id_order_;  // each row's place by id; empty until a tie needs it
};

}  // namespace coverseek
