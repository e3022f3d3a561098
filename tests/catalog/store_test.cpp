#include <sys/wait.h>

#include <csignal>
#include <future>

#include "catalog/names.hpp"
#include "catalog/track_data.hpp"
#include "support/fixtures.hpp"
#include "support/property.hpp"

namespace coverseek {
namespace {

namespace fs = std::filesystem;
using Storage = CatalogTest;

void flip_last_byte(const fs::path& path) {
  std::string bytes = read_file(path, 1 << 30);
  bytes.back() ^= 1;
  write_text(path, bytes);
}

TEST_F(Storage, ATrackComesBackAsItWent) {
  Track original = track(std::string("it's \"x\"; DROP TABLE tracks; \xff"), 3);
  original.title = "Déjà vu";
  original.album = "Début";
  original.composer = "C";
  original.isrc = "GBAAA9300001";
  original.times = {0.5, 1, 1.5};
  add({original});
  const Track stored = Catalog::open(at("catalog")).track(original.id);
  EXPECT_EQ(
      std::tie(stored.id, stored.title, stored.front_end, stored.chroma, stored.times),
      std::tie(original.id, original.title, original.front_end, original.chroma, original.times));
  EXPECT_EQ(stored.album + stored.composer + stored.isrc, "DébutCGBAAA9300001");
}

TEST_F(Storage, AnyHistoryLeavesWhatAMapWouldHold) {
  std::size_t run = 0;
  check_property(12, [&] {
    const Catalog fresh = Catalog::open_or_create(at(std::to_string(run++)));
    std::map<std::string, Track> expected;
    for (std::size_t steps = any_between(1, 12); steps > 0; --steps) {
      const std::string id = fmt::format("t{}", any_between(0, 5));
      if (expected.erase(id) > 0) {
        remove_tracks(fresh, {id}, runtime);
      } else {
        add_tracks(fresh, {&(expected[id] = track(id, any_between(70, 200))), 1}, runtime);
      }
      if (any_between(0, 1) == 1) embed(fresh, ftm, {}, runtime);
    }
    fresh.check();
    RC_ASSERT(fresh.size() == expected.size());
    for (const auto& [id, original] : expected)
      RC_ASSERT(fresh.track(id).chroma == original.chroma);
  });
}

TEST_F(Storage, ManySmallAddsLeaveFewShardsAndEmbedNothingTwice) {
  for (int i = 0; i < 100; ++i) {
    add({track(std::to_string(i))});
    ASSERT_EQ(embed(catalog, ftm, {}, runtime).embedded, 1);
  }
  EXPECT_LE(shard_files(), 2 * 5 * 7);
  catalog.check();
}

TEST_F(Storage, AFailedChangeLeavesNothingBehind) {
  add({track("a")});
  const WriteLock lock = WriteLock::wait(catalog.store(), runtime);
  const auto change = [&] {
    append_rows(lock, chroma_series, bytes_of(std::vector<Beat>(99)),
                bytes_of(std::vector<float>(99)));
    throw Error("interrupted");
  };
  EXPECT_THAT([&] { lock.commit(change); }, fails_with("interrupted"));
  EXPECT_EQ(shard_files(), 8);
  catalog.check();
}

TEST_F(Storage, ASecondWriterWaitsAndSaysSoWhileReadersGoOn) {
  add({track("a"), track("b")});
  auto lock = WriteLock::attempt(catalog.store());
  std::promise<std::string> told;
  const Track third = track("c");
  auto writer = std::async(std::launch::async, [&] {
    const Runtime own({.on_notice = [&](const auto& text) { told.set_value(text); }});
    return add_tracks(Catalog::open(at("catalog")), {&third, 1}, own).added;
  });
  EXPECT_THAT(told.get_future().get(), testing::HasSubstr("waiting for another writer"));

  Answer answer;
  Searcher(catalog, ftm, {}, runtime).search_names({"a"}, 5, [&](const Answer& a) { answer = a; });
  EXPECT_EQ(answer.matches.size(), 1);
  EXPECT_EQ(catalog.info().vectors.size(), 1);  // those of ftm were computed in memory
  lock.reset();
  EXPECT_EQ(writer.get(), 1);
}

TEST_F(Storage, ASearcherFollowsItsCatalog) {
  add_files(catalog, {file("a.npy"), file("b.npy")});
  Searcher searcher(catalog, ftm, {}, runtime);
  const auto matches_of = [&](const char* name) {
    Names ids;
    searcher.search_files({at(name)}, 9, [&](const Answer& answer) {
      for (const Match& match : answer.matches) ids.push_back(fs::path(match.id).stem());
    });
    return ids;
  };
  EXPECT_EQ(matches_of("a.npy"), Names{"b"});
  remove_tracks(catalog, {"b"});
  remove_vectors(catalog, "ftm");
  add_files(Catalog::open(at("catalog")), {file("c.npy"), file("a.npy", 120)});
  EXPECT_EQ(matches_of("a.npy"), Names{"c"});

  fs::remove_all(at("catalog"));
  add_files(Catalog::open_or_create(at("catalog")), {file("d.npy")});
  EXPECT_EQ(matches_of("a.npy"), Names{"d"});
}

TEST_F(Storage, ASearcherBesideAWriterEmbedsEachTrackOnce) {
  add({track("a"), track("b")});
  std::size_t embedded = 0;
  const Runtime counting({.on_progress = [&](auto stage, auto done, auto total) {
    embedded += stage == "embedding" && done == total ? total : 0;
  }});
  Searcher searcher(catalog, ftm, {}, counting);
  for (const char* name : {"c", "d"}) {
    add({track(name)});
    const auto lock = WriteLock::attempt(catalog.store());
    searcher.search_names({name}, 1, [](const Answer&) {});
  }
  EXPECT_EQ(embedded, 4);
}

TEST_F(Storage, AChildThatWasForkedDoesNotKeepTheLock) {
  auto lock = WriteLock::attempt(catalog.store());
  const pid_t child = fork();
  if (child == 0) pause();
  lock.reset();
  EXPECT_TRUE(WriteLock::attempt(catalog.store()));
  kill(child, SIGKILL);
  waitpid(child, nullptr, 0);
}

TEST_F(Storage, DamageIsFoundAndNeverLaundered) {
  add({track("a")});
  flip_last_byte(at("catalog/shards/000001.chroma.npy"));
  EXPECT_THAT([&] { catalog.check(); }, fails_with("000001.chroma.npy"));
  EXPECT_THAT([&] { catalog.check(); }, fails_with("add the files to a new catalog"));
  EXPECT_THAT([&] { add({track("b")}); }, fails_with("checksum"));
  EXPECT_THAT([&] { merge(Catalog::open_or_create(at("other")), catalog); },
              fails_with("checksum"));

  fs::resize_file(at("catalog/shards/000001.chroma.npy"), 500);
  EXPECT_THAT([&] { embed(catalog, ftm); }, fails_with("damaged"));
  fs::remove(at("catalog/shards/000001.chroma.npy"));
  EXPECT_THAT([&] { embed(catalog, ftm); }, fails_with("No such file"));
}

TEST_F(Storage, DamagedVectorsCanBeRemovedAsTheMessageSays) {
  on_a_line({{"a", 1}});
  import_vectors(catalog, "other", {"b"}, Matrix<float>(1, 1));
  fs::resize_file(at("catalog/shards/000001.vectors.npy"), 9);
  fs::resize_file(at("catalog/shards/000002.vectors.npy"), 9);
  for (const std::string name : {"line", "other"}) {
    EXPECT_THAT([&] { catalog.check(); }, fails_with("remove CATALOG --model '" + name));
    remove_vectors(catalog, name);
  }
  catalog.check();
}

TEST_F(Storage, OnlyACatalogOfThisVersionOpens) {
  const auto opening = [&](const char* name) {
    return [=, this] { Catalog::open_or_create(at(name)); };
  };
  add({track("a")});
  catalog.store().db().script("PRAGMA user_version = 99");
  EXPECT_THAT(opening("catalog"), fails_with("format version 99"));
  write_text(at("catalog/catalog.sqlite"), std::string(5000, 'x'));
  EXPECT_THAT(opening("catalog"), fails_with("damaged"));
  write_text(at("catalog/catalog.sqlite"), "");
  EXPECT_THAT(opening("catalog"), fails_with("it has shards"));
  EXPECT_EQ(shard_files(), 8);

  file("music/a.npy");
  EXPECT_THAT(opening("music"), fails_with("needs a new or empty folder"));
  EXPECT_THAT([&] { Catalog::open(at("nowhere")); }, fails_with("no catalog here"));
  EXPECT_FALSE(fs::exists(at("nowhere")));
}

TEST_F(Storage, AnyUniqueTailOfAPathNamesATrack) {
  const std::string first = file("set/one/take.2.npy");
  file("set/two/take.2.npy");
  add_files(catalog, {at("set")});
  for (const std::string name :
       {first.c_str(), "one/take.2", "set/one/take.2.npy", "./one/take.2", "one\\take.2.npy"}) {
    EXPECT_EQ(catalog.track(name).id, first);
  }
  EXPECT_EQ(catalog.track(at("set/two/../one/take.2.npy")).id, first);
  EXPECT_THAT([&] { return catalog.track("ne/take.2"); }, fails_with("has no track"));
  EXPECT_THAT([&] { return catalog.track("take.2"); },
              testing::AllOf(fails_with("ambiguous"), fails_with(first)));
}

TEST_F(Storage, ANameFitsInAnyUnicodeForm) {
  const std::string decomposed = file("Bjo\u0308rk/Jo\u0301ga.npy"),
                    composed = file("Sigur R\u00f3s/Von.npy");
  const std::string latin1 = file("Caf\xe9.npy");
  add_files(catalog, {decomposed, composed, latin1});
  add({track("Mu\u0301m")});
  EXPECT_EQ(catalog.track("Bj\u00f6rk/J\u00f3ga").id, decomposed);
  EXPECT_EQ(catalog.track("Jo\u0301ga").id, decomposed);
  EXPECT_EQ(catalog.track("Sigur Ro\u0301s/Von").id, composed);
  EXPECT_EQ(catalog.track(valid_utf8(latin1)).id, latin1);
  EXPECT_EQ(catalog.track("M\u00fam").id, "Mu\u0301m");
  add_files(catalog, {file("live/J\u00f3ga.npy")});
  EXPECT_THAT([&] { return catalog.track("J\u00f3ga"); }, fails_with("ambiguous"));
}

TEST_F(Storage, FullPathsFromWindowsLoseTheFoldersThatTheyShare) {
  add_files(catalog, {file("lib/one/a.npy"), file("lib/two/a.npy"), file("lib/two/b.npy")});
  const Names names{R"(C:\Music\two\a.npy)", R"(C:\Music\one\b.npy)", R"(\\nas\share\b.npy)",
                    R"(D:\c.npy)"};
  EXPECT_THAT(find_tracks(catalog.store(), names), testing::ElementsAre(2, 0, 3, 0));
}

}  // namespace
}  // namespace coverseek
