#include "index/sections.hpp"

#include "align/harmony.hpp"
#include "base/fail.hpp"
#include "index/embedding.hpp"

namespace coverseek {
namespace {

/// The number is raised whenever records change, so that stored ones are made again.
const DataSet harmony_set{"harmonies-4", "harmonies", sizeof(Harmony), false, "|i1", true};

}  // namespace

Derivation harmonies(const Runtime& runtime) {
  const auto compute = [runtime](std::span<const Key> keys, std::span<const Chroma> tracks) {
    const Workers& workers = runtime.context().workers();
    std::vector<std::vector<Harmony>> records(tracks.size());
    workers.for_each(tracks.size(),
                     [&](std::size_t i, std::size_t) { records[i] = records_of(tracks[i]); });
    std::vector<Bytes> rows(tracks.size());
    std::ranges::transform(records, rows.begin(), bytes_of<std::vector<Harmony>>);
    return std::vector{TrackRows::gather(harmony_set, keys, rows)};
  };
  // No work is announced, as none of it is for a GPU.
  return {{harmony_set}, 0, 4096, compute, "preparing harmonies"};
}

CatalogIndex::CatalogIndex(const Store& store, Model network, const Keys& keys, KeptData& kept,
                           Runtime runtime)
    : store_(store),
      network_(std::move(network)),
      keys_(keys),
      kept_(kept),
      runtime_(std::move(runtime)) {}

void CatalogIndex::ensure(const Keys& some, bool to_align) {
  fill(signatures_, signature_set_of(network_), embedding({&network_, 1}, runtime_), some);
  if (to_align) fill(records_, harmony_set, harmonies(runtime_), some);
}

bool CatalogIndex::store_records() {
  if (has_all_records_) return *has_all_records_;
  refresh(records_, harmony_set);
  Keys missing = missing_from(records_, keys_);
  if (!missing.empty()) {
    store_if_possible(store_, harmonies(runtime_), missing, kept_[harmony_set], runtime_);
    refresh(records_, harmony_set);
    missing = missing_from(records_, missing);
  }
  return has_all_records_.emplace(missing.empty());
}

OnDevice<SequenceIndex>& CatalogIndex::index() {
  if (index_) return *index_;
  check_sizes();
  return index_.emplace(runtime_, [this](Backend& on) { return on.sequence_index(tracks()); });
}

void CatalogIndex::refresh(std::vector<Bytes>& table, const DataSet& set) {
  index_.reset();
  table.clear();  // both point into shards that may now be replaced
  kept_[set].map(store_);
  table = kept_[set].rows_of(keys_);
}

Keys CatalogIndex::missing_from(const std::vector<Bytes>& table, const Keys& some) const {
  Keys missing;
  for (std::size_t row = 0; const Key key : some) {
    while (keys_[row] != key) ++row;
    if (table[row].empty()) missing.push_back(key);
  }
  return missing.empty() ? missing : difference(missing, keys_without_chroma(store_));
}

void CatalogIndex::fill(std::vector<Bytes>& table, const DataSet& set, const Derivation& derivation,
                        const Keys& some) {
  if (table.empty()) refresh(table, set);
  const Keys missing = missing_from(table, some);
  if (missing.empty()) return;
  index_.reset();
  table.clear();
  ensure_data(store_, derivation, missing, kept_[set], runtime_);
  refresh(table, set);
}

void CatalogIndex::check_sizes() const {
  for (std::size_t row = 0; row < records_.size(); ++row) {
    const std::size_t sections = tracks().sections(row);
    const std::size_t rows = records_[row].size() / sizeof(Harmony);
    if (sections == 0 || rows == 0) continue;
    if (rows < sections * header_beats || rows > sections * (header_beats + longest_sequence) ||
        (sections > 1 && (rows % sections != 0 || sections >= 1U << section_bits))) {
      fail_as_damaged(
          store_.folder(), "a track's harmonies do not fit its signatures",
          "`coverseek remove CATALOG --model harmonies` drops them, to be computed again");
    }
  }
}

}  // namespace coverseek
