#include "support/fixtures.hpp"
#include "support/songs.hpp"

namespace coverseek {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

class Adding : public CatalogTest {
 protected:
  /// Added, updated, unchanged, moved and pruned.
  std::array<std::size_t, 5> add_music(const AddOptions& options = {}) {
    report = add_files(catalog, {at("music")}, options, runtime);
    return {report.added, report.updated, report.unchanged, report.moved, report.pruned};
  }

  AddReport report;
};

TEST_F(Adding, BadFilesAreSkippedAndOtherKindsPassedOver) {
  file("music/good.npy");
  file("music/.hidden/x.npy");
  write_text(at("music/cover.jpg"), "picture");
  write_text(at("music/empty.npy"), "");
  write_text(at("music/text.h5"), "text");
  fs::create_directory_symlink(at("music"), at("music/loop"));
  report =
      add_files(catalog, {at("music"), at("music/good.npy"), at("missing"), at("music/cover.jpg")});
  EXPECT_EQ(report.added + report.unchanged, 1);
  const auto because = [](const char* text) { return Field(&Skipped::reason, HasSubstr(text)); };
  EXPECT_THAT(report.skipped, ElementsAre(because("No such file"), because("empty"),
                                          because("not an HDF5"), because("audio")));
}

TEST_F(Adding, AnUnchangedFileIsNotRead) {
  const std::string path = file("music/a.npy");
  add_music();
  const auto modified = fs::last_write_time(path);
  write_text(path, std::string(fs::file_size(path), 'x'));
  fs::last_write_time(path, modified);
  EXPECT_THAT(add_music(), ElementsAre(0, 0, 1, 0, 0));
}

TEST_F(Adding, AChangedFileReplacesItsTrackAndItsVector) {
  file("music/a.npy");
  file("music/b.npy");
  add_music();
  embed(catalog, ftm);
  file("music/a.npy", 120);
  EXPECT_THAT(add_music(), ElementsAre(1, 1, 1, 0, 0));
  EXPECT_EQ(catalog.track("a").chroma.size(), 120);
  EXPECT_EQ(embed(catalog, ftm).embedded, 1);

  write_text(at("music/a.npy"), "broken");
  add_music();
  EXPECT_EQ(report.skipped.size(), 1);
  EXPECT_EQ(catalog.track("a").chroma.size(), 120);
}

TEST_F(Adding, AMovedFileKeepsItsVectorAndACopyIsANewTrack) {
  file("music/a.npy");
  add_music();
  embed(catalog, ftm);
  fs::rename(at("music/a.npy"), at("music/b.npy"));
  EXPECT_THAT(add_music(), ElementsAre(0, 0, 1, 1, 0));
  EXPECT_THAT(catalog.ids(), ElementsAre(at("music/b.npy")));
  EXPECT_EQ(embed(catalog, ftm).embedded, 0);
  fs::copy(at("music/b.npy"), at("music/c.npy"));
  EXPECT_THAT(add_music(), ElementsAre(1, 0, 1, 0, 0));
}

TEST_F(Adding, PruningStaysInsideItsFoldersAndSparesAnEmptyOne) {
  file("music/a.npy");
  file("music/b.npy");
  add_files(catalog, {at("music"), file("music2/c.npy")});
  fs::remove(at("music/a.npy"));
  fs::remove_all(at("music2"));
  EXPECT_THAT(add_music(), ElementsAre(0, 0, 1, 0, 0));
  EXPECT_THAT(add_music({.prune = true}), ElementsAre(0, 0, 1, 0, 1));

  fs::remove(at("music/b.npy"));
  EXPECT_THAT([&] { add_music({.prune = true}); }, fails_with("is it mounted?"));
  fs::remove(at("music"));
  EXPECT_THAT([&] { add_music({.prune = true}); }, fails_with("nothing is pruned"));
  EXPECT_EQ(catalog.size(), 2);
}

TEST_F(Adding, PruningFollowsLinksButSparesAnEmptyTarget) {
  file("disk/a.npy");
  file("disk/b.npy");
  file("unmounted/c.npy");
  fs::create_directory(at("music"));
  for (const char* name : {"disk", "unmounted"})
    fs::create_directory_symlink(at(name), at("music") / name);
  add_music();
  fs::remove(at("disk/a.npy"));
  fs::remove(at("unmounted/c.npy"));
  EXPECT_THAT(add_music({.prune = true}), ElementsAre(0, 0, 1, 0, 1));
  EXPECT_THAT(catalog.ids(), ElementsAre(at("disk/b.npy"), at("unmounted/c.npy")));
  EXPECT_EQ(add_files(catalog, {at("music"), at("disk")}, {.prune = true}).unchanged, 1);
}

TEST_F(Adding, OneFolderIsNoListOfCovers) {
  file("music/a.npy");
  file("music/b.npy");
  add_music();
  EXPECT_THAT([&] { return catalog.folder_cliques(); }, fails_with("give each work a folder"));
}

TEST_F(Adding, OnlyListedFilesAreRead) {
  file("music/a.npy");
  write_text(at("music/b.npy"), "broken");
  write_text(at("music/TRAAAAW128F429D538.h5"), "broken");
  EXPECT_THAT(add_music({.only = Names{"a", "absent"}}), ElementsAre(1, 0, 0, 0, 0));
  EXPECT_TRUE(report.skipped.empty());
  EXPECT_THAT(notices, ElementsAre("1 of the 2 tracks of --only are not among the inputs"));
}

TEST_F(Adding, ARemovedTrackComesBackWithItsFile) {
  file("music/a.npy");
  add_music();
  EXPECT_THAT([&] { remove_tracks(catalog, {"a", "typo"}); }, fails_with("no track 'typo'"));
  EXPECT_EQ(remove_tracks(catalog, {"a", "a.npy"}), 1);
  EXPECT_THAT(add_music(), ElementsAre(1, 0, 0, 0, 0));
}

TEST_F(Adding, AnIdIsNeverTakenFromOtherChroma) {
  const Track first = track("a");
  add({first});
  EXPECT_THAT(add({track("a")}).skipped,
              ElementsAre(Field(&Skipped::reason, HasSubstr("other chroma"))));
  EXPECT_EQ(catalog.track("a").chroma, first.chroma);
}

TEST_F(Adding, MergingBringsTracksFilesAndVectors) {
  const Catalog part = Catalog::open_or_create(at("part"));
  file("music/a.npy");
  add_files(part, {at("music")});
  const Track shared = track("shared");
  add_tracks(part, std::vector{shared, track("disputed")});
  embed(part, ftm);
  add({track("disputed"), shared});

  report = merge(catalog, part);
  EXPECT_EQ(std::tuple(report.added, report.unchanged, report.skipped.size()), std::tuple(1, 1, 1));
  EXPECT_EQ(catalog.track("a").chroma, part.track("a").chroma);
  EXPECT_EQ(embed(catalog, ftm).embedded, 1);
  EXPECT_THAT(add_music(), ElementsAre(0, 0, 1, 0, 0));
  EXPECT_EQ(merge(catalog, part).added, 0);
  EXPECT_THROW(merge(catalog, catalog), UsageError);
  catalog.check();
}

TEST_F(Adding, ImportedVectorsAttachToTracksAndSurviveTheirChroma) {
  add_files(catalog, {file("music/a.npy")});
  on_a_line({{"a", 1}, {"b", 2}, {"bad", NAN}});
  EXPECT_THAT(catalog.ids(), ElementsAre(at("music/a.npy"), "b"));
  add({track("b")});
  EXPECT_EQ(catalog.info().vectors.at(0).tracks, 2);

  EXPECT_THAT([&] { on_a_line({{"a", 1}, {"a.npy", 2}}); }, fails_with("rows 0 and 1"));
  EXPECT_THAT([&] { import_vectors(catalog, "line", {"a"}, Matrix<float>(1, 2)); },
              fails_with("1 dimensions, not 2"));
  EXPECT_THAT([&] { import_vectors(catalog, "line", {"a"}, Matrix<float>(2, 1)); },
              fails_with("1 ids for 2 vectors"));
  EXPECT_THROW(import_vectors(catalog, "ftm", {"a"}, Matrix<float>(1, 1)), UsageError);
}

TEST_F(Adding, ImportedVectorsOutliveAChangeOfChroma) {
  const auto distance = [&](const System& line) {
    double found = 0;
    Searcher(catalog, line).search_names({"a"}, 1, [&](const Answer& answer) {
      found = answer.matches.at(0).distance;
    });
    return found;
  };
  file("music/a.npy");
  file("music/b.npy");
  add_music();
  const System line = on_a_line({{"a", 1}, {"b", 4}});
  file("music/a.npy", 120);
  file("music/b.npy", 120);
  EXPECT_THAT(add_music(), ElementsAre(2, 2, 0, 0, 0));
  EXPECT_EQ(distance(line), 3);
}

TEST_F(Adding, FilesJoinTheVectorsThatWereImportedFirst) {
  on_a_line({{"a", 1}, {file("music/b.npy"), 2}, {"twice", 3}});
  for (const char* name : {"music/a.npy", "music/x/twice.npy", "music/y/twice.npy"}) file(name);
  add_music();
  EXPECT_EQ(catalog.size(), 5);
  EXPECT_EQ(catalog.track("a").id, at("music/a.npy"));
  EXPECT_EQ(catalog.track("b").chroma.size(), 90);
  EXPECT_EQ(catalog.info().vectors.at(0).tracks, 3);
  EXPECT_THAT(notices, ElementsAre(HasSubstr("'twice', fit several files")));
}

TEST_F(Adding, MergingJoinsFilesAndImportedVectorsInEitherOrder) {
  const Catalog files = Catalog::open_or_create(at("files"));
  add_files(files, {file("music/a.npy")});
  on_a_line({{"a", 1}});
  const Catalog both = Catalog::open_or_create(at("both"));
  merge(both, files);
  merge(both, catalog);
  merge(catalog, files);
  for (const Catalog& joined : {both, catalog}) {
    EXPECT_THAT(joined.ids(), ElementsAre(at("music/a.npy")));
    EXPECT_EQ(joined.info().vectors.at(0).tracks, 1);
    EXPECT_EQ(joined.track("a").chroma.size(), 90);
  }
}

TEST_F(Adding, ATrackWithoutChromaGoesWithItsLastVector) {
  add({track("a")});
  on_a_line({{"a", 1}, {"b", 2}, {"c", 3}});
  import_vectors(catalog, "other", {"c"}, Matrix<float>(1, 1));
  remove_vectors(catalog, "line");
  EXPECT_THAT(catalog.ids(), ElementsAre("a", "c"));
}

TEST_F(Adding, TheSameChromaWithTimesKeepsTheTimesAndTheVectors) {
  Track plain = track("a", 80), with_times = plain;
  with_times.times = timed(plain.chroma).times;
  add({plain});
  embed(catalog, ftm);
  EXPECT_EQ(add({with_times}).updated, 1);
  EXPECT_EQ(add({with_times, plain}).unchanged, 2);
  EXPECT_EQ(catalog.track("a").times, with_times.times);
  EXPECT_EQ(embed(catalog, ftm).embedded, 0);
  catalog.check();
}

TEST_F(Adding, VectorsThatAreNamedLikeAModelsHashAreASetOfTheirOwn) {
  add({track("a")});
  const Matrix<float> before = catalog_vectors(catalog, ftm).vectors;
  import_vectors(catalog, ftm.hash(), {"a"}, Matrix<float>(1, ftm.dimensions()));
  EXPECT_EQ(catalog_vectors(catalog, ftm).vectors, before);
  EXPECT_EQ(remove_vectors(catalog, ftm.hash()), 1);
  EXPECT_EQ(embed(catalog, ftm).cached, 1);
}

TEST_F(Adding, AJobThatFailsLeavesNoNewCatalog) {
  const auto failing = [](const Catalog& fresh) {
    import_vectors(fresh, "x", {"a"}, Matrix<float>(2, 1));
  };
  fs::create_directory(at("empty"));
  for (const char* name : {"new", "empty", "catalog"})
    EXPECT_THAT([&] { Catalog::fill(at(name), failing); }, fails_with("1 ids for 2 vectors"));
  EXPECT_FALSE(exists(at("new")));
  EXPECT_TRUE(is_empty(at("empty")));
  EXPECT_EQ(Catalog::open(at("catalog")).size(), 0);
}

TEST_F(Adding, OnlyTakesNamesFromMacOsAndWindows) {
  for (const char* name : {"music/Bjo\u0308rk/a.npy", "music/x/b.npy", "music/x/c.npy"}) file(name);
  add_music({.only = Names{"Bj\u00f6rk/a", R"(C:\Users\me\x\b.npy)", R"(C:\Users\me\y\c.npy)"}});
  EXPECT_THAT(catalog.ids(), ElementsAre(HasSubstr("a.npy"), HasSubstr("b.npy")));
}

}  // namespace
}  // namespace coverseek
