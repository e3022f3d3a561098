#include "index/sections.hpp"

#include "align/harmony.hpp"
#include "base/fail.hpp"
#include "index/embedding.hpp"

namespace coverseek {
namespace {

/// The number is raised whenever records change, so that stored ones are made again.
const DataSet harmony_set{"harmonies-1", "harmonies", sizeof(Harmony), false, "|i1", true};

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

CatalogSections::CatalogSections(const Store& store, Model network, const Keys& keys,
                                 KeptData& kept, Runtime runtime)
    : store_(store),
      network_(std::move(network)),
      keys_(keys),
      kept_(kept),
      runtime_(std::move(runtime)) {}

void CatalogSections::ensure(const Keys& some, bool to_align) {
  bool changed =
      fill(signatures_, signature_set_of(network_), embedding({&network_, 1}, runtime_), some);
  if (to_align) changed |= fill(records_, harmony_set, harmonies(runtime_), some);
  if (changed) check_sizes();
}

bool CatalogSections::fill(std::vector<Bytes>& table, const DataSet& set,
                           const Derivation& derivation, const Keys& some) {
  TrackData& data = kept_[set];
  const bool is_first = table.empty();
  if (is_first) {
    data.map(store_);
    table = data.rows_of(keys_);
  }
  Keys missing;
  for (std::size_t row = 0; const Key key : some) {
    while (keys_[row] != key) ++row;
    if (table[row].empty()) missing.push_back(key);
  }
  if (!missing.empty()) missing = difference(missing, keys_without_chroma(store_));
  if (missing.empty()) return is_first;

  index_.reset();
  table.clear();  // which points into shards that may now be replaced
  ensure_data(store_, derivation, missing, data, runtime_);
  table = data.rows_of(keys_);
  return true;
}

/// A search verifies no checksum, but damage must not make it read out of bounds.
void CatalogSections::check_sizes() const {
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
