#pragma once

// The signatures and harmonies of a catalog's tracks, for a `SequenceIndex`.

#include "backend/context.hpp"
#include "coverseek/model.hpp"
#include "index/derive.hpp"

namespace coverseek {

/// Each track's records, as backend/sections.hpp defines them.
Derivation harmonies(const Runtime& runtime);

/// Some tracks' sections under a network. A *row* is a track's place among them.
class CatalogSections {
 public:
  /// It computes nothing yet. `keys` and `kept` must outlive it.
  CatalogSections(const Store& store, Model network, const Keys& keys, KeptData& kept,
                  Runtime runtime);
  CatalogSections(const CatalogSections&) = delete;

  /// Makes sure, as `ensure_data` does, that those of these tracks that have chroma have their
  /// signatures, and their records too if they are `to_align`.
  void ensure(const Keys& some, bool to_align);

  [[nodiscard]] TrackSections tracks() const { return {signatures_, records_}; }

  /// Calls a method of the index, on whichever device has the work.
  auto operator()(auto method, const auto&... arguments) {
    if (!index_)
      index_.emplace(runtime_, [this](Backend& on) { return on.sequence_index(tracks()); });
    return (*index_)(method, arguments...);
  }

 private:
  /// Returns whether `table` changed.
  bool fill(std::vector<Bytes>& table, const DataSet& set, const Derivation& derivation,
            const Keys& some);
  void check_sizes() const;

  const Store& store_;
  Model network_;
  const Keys& keys_;
  KeptData& kept_;
  Runtime runtime_;
  std::vector<Bytes> signatures_;  // for each row, or empty until one is needed
  std::vector<Bytes> records_;
  std::optional<OnDevice<SequenceIndex>> index_;
};

}  // namespace coverseek
