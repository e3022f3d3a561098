// Imported vectors stay with their music, whatever happens to the files.

#include <thread>

#include "support/fixtures.hpp"
#include "support/property.hpp"
#include "support/songs.hpp"

namespace coverseek {
namespace {

namespace fs = std::filesystem;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

class Recordings : public CatalogTest {
 protected:
  AddReport add_music(const AddOptions& options = {}) {
    return add_files(catalog, {at("music")}, options, runtime);
  }

  void rename(const std::string& from, const std::string& to) {
    fs::rename(at("music/" + from + ".npy"), at("music/" + to + ".npy"));
  }

  /// Writes a song, less its last `trimmed` beats.
  void put(const std::string& name, std::size_t song, std::size_t trimmed = 0) {
    std::vector<Beat> chroma = performance(song).chroma;
    chroma.resize(chroma.size() - trimmed);
    write_text(at("music/" + name + ".npy"), npy_bytes(to_matrix(chroma)));
  }

  /// Each track's imported vector, by its path in music/ without the extension.
  std::map<std::string, float> places() {
    const auto [ids, vectors] = catalog_vectors(catalog, System::choose(catalog, "line"));
    std::map<std::string, float> found;
    for (std::size_t row = 0; row < ids.size(); ++row)
      found[fs::path(ids[row]).lexically_relative(at("music")).replace_extension()] =
          vectors[row][0];
    return found;
  }

  /// Adds these files, with the songs and the vectors 1, 2 and so on.
  void start_with(const Names& names) {
    std::vector<std::pair<std::string, float>> line;
    for (const std::string& name : names) {
      line.emplace_back(at("music/" + name + ".npy"), line.size() + 1);
      put(name, line.size());
    }
    add_music();
    on_a_line(line);
  }
};

TEST_F(Recordings, SwappedFilesKeepAllTheirVectors) {
  fs::last_write_time(file("music/a.npy"), fs::last_write_time(file("music/b.npy")));
  add_music();
  on_a_line({{"a", 1}, {"b", 2}});
  const Model small(Recipe::parse("ftm,window=8"));
  embed(catalog, small);
  rename("a", "t"), rename("b", "a"), rename("t", "b");
  EXPECT_EQ(add_music().moved, 2);
  EXPECT_THAT(places(), ElementsAre(Pair("a", 2), Pair("b", 1)));
  EXPECT_EQ(embed(catalog, small).embedded, 0);
}

TEST_F(Recordings, ANewFileThatTakesAnOldNumberDoesNotTakeItsVector) {
  start_with({"1", "2"});
  rename("2", "3"), rename("1", "2");
  file("music/1.npy", 20);
  add_music();
  EXPECT_THAT(places(), ElementsAre(Pair("2", 1), Pair("3", 2)));
}

TEST_F(Recordings, AnEditedFileKeepsItsVectorBesideItsBackupAndItsCopy) {
  start_with({"a"});
  put("backup", 1), put("a", 1, 2), put("0 is read first", 1, 2);
  add_music();
  EXPECT_THAT(places(), ElementsAre(Pair("0 is read first", 1), Pair("a", 1), Pair("backup", 1)));
}

TEST_F(Recordings, OtherMusicHasAFilesVectorOnlyUntilTheOldMusicTurnsUp) {
  start_with({"a", "b"});
  put("a", 7);
  add_music();
  EXPECT_THAT(notices, ElementsAre(HasSubstr("a.npy, sound unlike what they were")));
  EXPECT_THAT(places(), ElementsAre(Pair("a", 1), Pair("b", 2)));
  put("c", 1);
  add_music();
  EXPECT_THAT(places(), ElementsAre(Pair("b", 2), Pair("c", 1)));
  remove_tracks(catalog, {"c"});
  EXPECT_THAT(places(), ElementsAre(Pair("b", 2)));
}

TEST_F(Recordings, AnotherDriveAtTheSamePlaceGetsNoVectors) {
  start_with({"a", "drive/01"});
  fs::rename(at("music/drive"), at("drive"));
  put("drive/01", 7);
  add_music();
  EXPECT_THAT(notices, ElementsAre(HasSubstr("01.npy, are other music now")));
  EXPECT_THAT(places(), ElementsAre(Pair("a", 1)));
  fs::remove_all(at("music/drive"));
  fs::rename(at("drive"), at("music/drive"));
  add_music();
  EXPECT_THAT(places(), ElementsAre(Pair("a", 1), Pair("drive/01", 2)));
}

TEST_F(Recordings, AConvertedFileKeepsItsVector) {
  start_with({"a", "b"});
  put("a", 1, 2), put("b", 7);
  for (const std::string name : {"music/a", "music/b"})
    fs::rename(at(name + ".npy"), at(name + ".NPY"));
  EXPECT_EQ(add_music({.prune = true}).pruned, 2);
  EXPECT_THAT(places(), ElementsAre(Pair("a", 1)));
}

TEST_F(Recordings, AFolderThatLeftALinkBehindHasMoved) {
  start_with({"old/a", "old/b"});
  fs::rename(at("music/old"), at("music/new"));
  fs::create_directory_symlink("new", at("music/old"));
  EXPECT_EQ(add_music().moved, 2);
  EXPECT_THAT(places(), ElementsAre(Pair("new/a", 1), Pair("new/b", 2)));
}

TEST_F(Recordings, AFileOfTheSameSizeAndTimeIsToldFromTheOneThatItOverwrote) {
  const fs::path a = file("music/a.npy"), b = file("music/b.npy");
  fs::last_write_time(a, fs::last_write_time(b));
  add_music();
  on_a_line({{"a", 1}, {"b", 2}});
  std::this_thread::sleep_for(std::chrono::milliseconds(20));  // the file system's clock is coarse
  fs::copy(b, a, fs::copy_options::overwrite_existing);
  fs::last_write_time(a, fs::last_write_time(b));
  add_music();
  EXPECT_THAT(places(), ElementsAre(Pair("a", 2), Pair("b", 2)));
}

TEST_F(Recordings, AFileThatReturnsThroughAMergeHasItsVector) {
  start_with({"a", "b"});
  rename("b", "c");
  remove_tracks(catalog, {"b"});
  const Catalog part = Catalog::open_or_create(at("part"));
  add_files(part, {at("music/c.npy")});
  merge(catalog, part);
  EXPECT_THAT(places(), ElementsAre(Pair("a", 1), Pair("c", 2)));
}

TEST_F(Recordings, AMergeSaysWhichVectorsItLeavesBehind) {
  start_with({"a", "b"});
  put("a", 1, 2);
  add_music();
  remove_tracks(catalog, {"b"});
  merge(Catalog::open_or_create(at("merged")), catalog, runtime);
  EXPECT_THAT(notices, ElementsAre(HasSubstr("1 of the vectors named 'line' belong to removed")));
}

TEST_F(Recordings, AFileThatIsTouchedKeepsItsOwnVectorFromItsCopy) {
  start_with({"z"});
  put("a", 1), put("z", 1);
  fs::last_write_time(at("music/z.npy"), fs::file_time_type::clock::now() + std::chrono::hours(1));
  add_music();
  on_a_line({{"a", 5}});
  EXPECT_THAT(places(), ElementsAre(Pair("a", 5), Pair("z", 1)));
}

TEST_F(Recordings, AnImportSaysThatItsFilesHaveChanged) {
  start_with({"a"});
  put("a", 7, 2);
  on_a_line({{"a", 1}});
  EXPECT_THAT(notices, ElementsAre(HasSubstr("a.npy, have changed since they were added")));
}

TEST_F(Recordings, ASearcherFollowsASetThatIsImportedAnew) {
  start_with({"a", "b"});
  Searcher searcher(catalog, System::choose(catalog, "line"));
  remove_vectors(catalog, "line");
  import_vectors(catalog, "line", Names{"a", "b"}, Matrix<float>(2, 3));
  std::size_t matches = 0;
  searcher.search_vectors(Matrix<float>(1, 3), 5,
                          [&](const Answer& answer) { matches += answer.matches.size(); });
  EXPECT_EQ(matches, 2);
}

TEST_F(Recordings, OfTwoCopiesThatChangeTheEditedOneKeepsTheVector) {
  start_with({"a"});
  put("b", 1);
  add_music();
  put("a", 7), put("b", 1, 2);
  add_music();
  EXPECT_THAT(places(), ElementsAre(Pair("b", 1)));
}

TEST_F(Recordings, AFileThatIsOverwrittenWithKnownMusicGivesItNothing) {
  start_with({"a"});
  put("b", 7);
  add_music();
  put("a", 7), put("c", 8);
  add_music();
  on_a_line({{"c", 3}});
  EXPECT_THAT(places(), ElementsAre(Pair("c", 3)));
}

TEST_F(Recordings, AnImportWhileAFileIsAwayCostsItNoOtherVector) {
  start_with({"a", "b"});
  fs::remove(at("music/a.npy"));
  add_music({.prune = true});
  import_vectors(catalog, "other", Names{"a", "b"}, Matrix<float>(2, 1), runtime);
  put("a", 1);
  add_music();
  EXPECT_THAT(places(), ElementsAre(Pair("a", 1), Pair("b", 2)));
  EXPECT_EQ(catalog_vectors(catalog, System::choose(catalog, "other")).ids.size(), 2);
}

TEST_F(Recordings, ADriveThatIsAwayCostsNothing) {
  start_with({"a", "mounted/album/b", "plugged/c"});
  fs::rename(at("music/mounted/album"), at("album"));
  fs::rename(at("music/plugged"), at("plugged"));
  EXPECT_EQ(add_music({.prune = true}).pruned, 1);
  EXPECT_THAT(notices, Contains(HasSubstr("music/mounted, are empty")));
  EXPECT_THAT(places(), ElementsAre(Pair("a", 1), Pair("mounted/album/b", 2)));
  fs::rename(at("plugged"), at("music/elsewhere"));
  add_music();
  EXPECT_THAT(places(), Contains(Pair("elsewhere/c", 3)));
}

TEST_F(Recordings, PruningLeavesUnlistedTracksAlone) {
  start_with({"old/a", "old/b", "old/c"});
  fs::rename(at("music/old"), at("music/new"));
  fs::remove(at("music/new/c.npy"));
  EXPECT_EQ(add_music({.only = Names{"a", "c"}, .prune = true}).pruned, 1);
  EXPECT_THAT(places(), ElementsAre(Pair("new/a", 1), Pair("old/b", 2)));
}

TEST_F(Recordings, ALibraryThatWasCopiedIsNotedAndDroppedByItsFolder) {
  start_with({"first/a", "first/b", "first too/c"});
  fs::copy(at("music/first"), at("music/second"));
  add_files(catalog, {at("music/second")}, {}, runtime);
  EXPECT_THAT(notices, ElementsAre(HasSubstr("first/a.npy, are copies of these;")));
  fs::remove_all(at("music/first"));
  add_files(catalog, {at("music/second")}, {}, runtime);
  EXPECT_THAT(notices.back(), HasSubstr("their files are gone; `coverseek remove"));
  EXPECT_THAT([&] { remove_tracks(catalog, {""}); }, fails_with("no track"));
  EXPECT_EQ(remove_tracks(catalog, {at("music/first")}), 2);
  EXPECT_THAT(places(),
              ElementsAre(Pair("first too/c", 3), Pair("second/a", 1), Pair("second/b", 2)));
}

TEST_F(Recordings, ASearchSaysThatItsBestCopyIsGone) {
  write_text(at("music/a.npy"), npy_bytes(to_matrix(performance(1).chroma)));
  add_music();
  fs::rename(at("music/a.npy"), at("query.npy"));
  Searcher(catalog, Model(), {}, runtime).search_files({at("query.npy")}, 1, [](const Answer&) {});
  EXPECT_THAT(notices,
              ElementsAre(HasSubstr("a.npy: is a copy of the query, but its file is gone")));
}

TEST_F(Recordings, CopiesKeepVectorsOfTheirOwnAndAMergeKeepsSharedOnes) {
  start_with({"a"});
  for (const char* name : {"music/b.npy", "music/c.npy"}) fs::copy(at("music/a.npy"), at(name));
  add_music();
  on_a_line({{"b", 1}});
  on_a_line({{"a", 5}});
  remove_tracks(catalog, {"a"});
  const Catalog original = std::exchange(catalog, Catalog::open_or_create(at("merged")));
  EXPECT_TRUE(merge(catalog, original).skipped.empty());
  EXPECT_THAT(places(), ElementsAre(Pair("b", 1), Pair("c", 5)));
}

TEST_F(Recordings, AnyHistoryOfTheFilesLeavesEachRecordingItsOwnVector) {
  std::size_t run = 0;
  check_property(30, [&] {
    for (const char* name : {"music", "away"}) fs::remove_all(at(name));
    catalog = Catalog::open_or_create(at(std::to_string(run++)));
    start_with({"keep", "x/0", "x/1", "y/0", "y/1"});
    // The song of each file, which is also its vector. Those in y/ stay listed while that drive is
    // away.
    std::map<std::string, float> files{{"x/0", 2}, {"x/1", 3}, {"y/0", 4}, {"y/1", 5}};
    const auto path = [&](const std::string& name) { return at("music/" + name + ".npy"); };
    const auto is_away = [&] { return exists(at("away")); };
    const auto any_name = [&] {
      return fmt::format("{}/{}", "xy"[any_between(0, is_away() ? 0 : 1)], any_between(0, 3));
    };

    for (std::size_t steps = any_between(1, 25); steps > 0; --steps) {
      const std::string from = any_name(), to = any_name();
      const bool has_both = from != to && files.contains(from) && files.contains(to);
      const bool has_from = from != to && files.contains(from);
      switch (any_between(0, 9)) {
        case 0:
          if (!has_from) break;
          rename(from, to);
          files[to] = files.extract(from).mapped();
          break;
        case 1:
          if (!has_both) break;
          rename(from, "t"), rename(to, from), rename("t", to);
          std::swap(files[from], files[to]);
          break;
        case 2:
          if (!has_from) break;
          fs::copy(path(from), path(to), fs::copy_options::overwrite_existing);
          files[to] = files[from];
          break;
        case 3:
          fs::remove(path(from));
          files.erase(from);
          break;
        case 4:
          if (is_away()) fs::remove(at("music/y"));
          if (is_away())
            fs::rename(at("away"), at("music/y"));
          else
            fs::rename(at("music/y"), at("away"));
          if (is_away() && any_between(0, 1) == 1) fs::create_directory(at("music/y"));
          break;
        case 5:  // a new recording, which has a vector of its own at once
          put(to, 100 + steps);
          add_files(catalog, {path(to)});
          on_a_line({{path(to), files[to] = static_cast<float>(100 + steps)}});
          break;
        case 6: add_files(catalog, {at("music/x")}); break;
        case 7:  // an edit, which can be told only if the file has been added under this name
          if (!files.contains(from)) break;
          add_files(catalog, {path(from)});
          put(from, static_cast<std::size_t>(files[from]), steps);
          add_files(catalog, {path(from)});
          break;
        default:
          add_music({.prune = any_between(0, 1) == 1});
          for (const auto found = places(); const auto& [name, place] : files) {
            if (exists(path(name))) RC_ASSERT(found.at(name) == place);
          }
      }
    }
    if (is_away()) fs::remove(at("music/y")), fs::rename(at("away"), at("music/y"));
    add_music({.prune = true});
    for (const auto found = places(); const auto& [name, place] : files)
      RC_ASSERT(found.at(name) == place);
    catalog.check();
  });
}

}  // namespace
}  // namespace coverseek
