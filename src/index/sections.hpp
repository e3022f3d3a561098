#pragma once

// The signatures and harmonies of a catalog's tracks, for a `SequenceIndex`.

#include "backend/context.hpp"
#include "coverseek/model.hpp"
#include "index/derive.hpp"

namespace coverseek {

/// Each track's records, as backend/sections.hpp defines them.
Derivation harmonies(const Runtime& runtime);

/// A `SequenceIndex` of some of a catalog's tracks under a network. A *row* is a track's place
/// among them.
class CatalogIndex {
 public:
  /// It computes nothing yet. `keys` and `kept` must outlive it.
  CatalogIndex(const Store& store, Model network, const Keys& keys, KeptData& kept,
               Runtime runtime);
  CatalogIndex(const CatalogIndex&) = delete;

  /// Makes sure, as `ensure_data` does, that those of these tracks that have chroma have their
  /// signatures, and their records too if they are `to_align`.
  void ensure(const Keys& some, bool to_align);

  [[nodiscard]] TrackSections tracks() const { return {signatures_, records_}; }
  /// Throws if damage would make an index of the `tracks` read out of bounds, as a search verifies
  /// no checksum. `rank` and `align` call this themselves.
  void check_sizes() const;

  /// Stores the records that the tracks lack, if the catalog can be written to. Returns whether
  /// they all have theirs now. Only the first call does any work.
  bool store_records();

  // These are `SequenceIndex`'s, on whichever device has the work.
  Ranking rank(const QuerySections& query, const RankRequest& request) {
    return index()(&SequenceIndex::rank, query, request);
  }
  std::vector<Outcome> align(const QuerySections& query, std::span<const std::uint32_t> rows) {
    return index()(&SequenceIndex::align, query, rows);
  }

 private:
  OnDevice<SequenceIndex>& index();
  /// Points `table` at the set's data as it is now.
  void refresh(std::vector<Bytes>& table, const DataSet& set);
  [[nodiscard]] Keys missing_from(const std::vector<Bytes>& table, const Keys& some) const;
  void fill(std::vector<Bytes>& table, const DataSet& set, const Derivation& derivation,
            const Keys& some);

  const Store& store_;
  Model network_;
  const Keys& keys_;
  KeptData& kept_;
  Runtime runtime_;
  std::vector<Bytes> signatures_;  // for each row, or empty until one is needed
  std::vector<Bytes> records_;
  std::optional<bool> has_all_records_;
  std::optional<OnDevice<SequenceIndex>> index_;
};

}  // namespace coverseek
