#include "catalog/track_data.hpp"

#include "index/derive.hpp"
#include "support/fixtures.hpp"
#include "support/property.hpp"

namespace coverseek {
namespace {

class RaggedData : public CatalogTest {
 protected:
  /// Some of a track's first beats: from none to six.
  static Bytes rows_for(Chroma chroma) { return bytes_of(chroma.first(chroma[0][0] % 7)); }

  /// Whether `data` has those rows for every track of `of`.
  static bool is_whole(const Catalog& of, const TrackData& data) {
    const Keys keys = live_keys(of.store());
    return data.missing(keys).empty() &&
           std::ranges::equal(data.rows_of(keys), ChromaBatch(of.store(), keys).chroma,
                              std::ranges::equal, {}, rows_for);
  }

  TrackData ensure(const Derivation& how) {
    TrackData data(set);
    ensure_data(catalog.store(), how, live_keys(catalog.store()), data, runtime);
    return data;
  }

  std::size_t computed = 0;
  DataSet set{.id = "openings",
              .name = "openings",
              .columns = pitch_classes,
              .type = "<u2",
              .ragged = true};
  Derivation derivation{
      {set}, 1, 3, [this](std::span<const Key> keys, std::span<const Chroma> tracks) {
        std::vector<Bytes> rows;
        std::ranges::transform(tracks, std::back_inserter(rows), rows_for);
        computed += keys.size();
        return std::vector{TrackRows::gather(set, keys, rows)};
      }};
};

TEST_F(RaggedData, IsComputedOnceAndSurvivesAnyHistoryAndAMerge) {
  std::size_t run = 0;
  check_property(10, [&] {
    catalog = Catalog::open_or_create(at(std::to_string(run++)));
    std::size_t added = computed = 0;
    for (std::size_t steps = any_between(1, 5); steps > 0; --steps) {
      std::vector<Track> tracks(any_between(1, 9));
      for (Track& fresh : tracks) fresh = track(std::to_string(added++), 8);
      add(tracks);
      RC_ASSERT(is_whole(catalog, ensure(derivation)));
      if (any_between(0, 1) == 1) remove_tracks(catalog, {tracks[0].id});
    }
    RC_ASSERT(computed == added);
    catalog.check();
    const Catalog merged = Catalog::open_or_create(at(std::to_string(run++)));
    merge(merged, catalog);
    RC_ASSERT(is_whole(merged, TrackData(merged.store(), set)));
  });
}

TEST_F(RaggedData, StaysInMemoryWhileTheCatalogHasAWriter) {
  add({track("a"), track("b"), track("c"), track("d")});
  const auto lock = WriteLock::attempt(catalog.store());
  EXPECT_TRUE(is_whole(catalog, ensure(derivation)));
  EXPECT_FALSE(series_of(catalog.store(), set));
}

TEST_F(RaggedData, AJobThatFailsKeepsTheBatchesBeforeIt) {
  for (int i = 0; i < 9; ++i) add({track(std::to_string(i))});
  Derivation failing = derivation;
  failing.compute = [&](auto keys, auto tracks) {
    if (computed == 6) throw Error("interrupted");
    return derivation.compute(keys, tracks);
  };
  const Keys keys = live_keys(catalog.store());
  EXPECT_THAT([&] { ensure(failing); }, fails_with("interrupted"));
  EXPECT_LE(TrackData(catalog.store(), set).missing(keys).size(), 6);
  EXPECT_TRUE(is_whole(catalog, ensure(derivation)));
}

TEST_F(RaggedData, AScanFindsAnyKeysInAnyOrder) {
  std::vector<Track> tracks(200);
  for (std::size_t i = 0; i < tracks.size(); ++i) tracks[i] = track(std::to_string(i + 1), 1);
  add(tracks);
  check_property(50, [&] {
    Names ids(any_between(0, 60));
    Keys expected;
    for (std::string& id : ids) {
      const std::size_t number = any_between(1, 230);
      id = std::to_string(number);
      expected.push_back(number <= tracks.size() ? number : 0);
    }
    RC_ASSERT(keys_of(catalog.store(), ids) == expected);
    std::erase(expected, 0);
    for (auto key = expected.begin();
         const TrackEntry& entry : track_entries(catalog.store(), expected))
      RC_ASSERT(entry.track.id == std::to_string(*key++));
  });
}

}  // namespace
}  // namespace coverseek
