#include <fmt/ranges.h>

#include "support/fixtures.hpp"
#include "support/property.hpp"

namespace coverseek {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Lists : public testing::Test {
 protected:
  /// Saves `text`, and forgets the notes on the last list.
  std::filesystem::path saved(std::string_view text) {
    notes.clear();
    write_text(folder.path() / "list", text);
    return folder.path() / "list";
  }

  Cliques cliques_in(std::string_view text) { return read_cliques(saved(text), runtime); }
  Names names_in(std::string_view text) { return read_names(saved(text), runtime); }
  Names ids_in(std::string_view text) { return read_ids(saved(text), runtime); }
  auto reading(const std::string& text) {
    return [=, this] { return cliques_in(text); };
  }

  TemporaryFolder folder;
  std::vector<std::string> notes;
  Runtime runtime{{.on_notice = [this](const auto& text) { notes.push_back(text); }}};
};

std::string as_utf16(std::u16string text, bool big_endian) {
  if (big_endian)
    std::ranges::transform(text, text.begin(),
                           [](char16_t c) { return static_cast<char16_t>(c << 8 | c >> 8); });
  return std::string(text_in(bytes_of(text)));
}

TEST_F(Lists, EveryFormatAndEveryWayOfSavingGiveTheSameCliques) {
  for (const char* text : {
           "work_id,track_id\nw,a\nv,c\nw,b\n",
           "\ufeffwork_id,track_id\r\nw,a\r\nw,b\r\nv,c",
           "work_id,track_id\rw,a\rw,b\rv,c\r",
           "Track ID;Notes;WORK_ID\na;\"one; \"\"two\"\"\nthree\";w\n;;\nb;;w\n\nc;x;v;;\n",
           "My covers, 2nd try\n\nwork_id\ttrack_id\n w \t a\u00a0\nw\t\"b\"\nv\tc\n",
           "sep=;\n\"work_id\";\"track_id\"\nw;a\nw;b\nw;b\nwork_id;track_id\nv;c\n",
           "# TID<SEP>AID\n%1,2, Title\na<SEP>x<SEP>1\nb<SEP>y<SEP>-1\n%1,2, "
           "Title\nc<SEP>z<SEP>3\n",
           "# track id, artist id\n%1, Title\na<SEP>x\nb<SEP>y\n%2, Title\nc<SEP>z\n",
           "# track id, work id\nwork_id,track_id\n# one, two, three\n#9,a\n#note\n#9,b\nv,c\n",
           "# work_id,track_id\nw,a\nw,b\nv,c\n",
           "%7 artist - title\r\na\r\nb\r\n\r\n%8 artist - title\r\nc\r\n",
           R"({"W_1": {"a": {"perf_title": "x"}, "b": {}}, "W_2": {"c": {}}})",
           R"({"w": ["a", "b"], "x": ["c"]})",
           R"({"w": {"a": {}}, "x": {"c": null}, "w": {"b": {"tags": ["y"]}}})",
           R"([["a", "b"], ["c"]])",
           "work_id,track_id\nw,a\nw,b\n\ufeffwork_id,track_id\nv,c\n",
           "clique,version\nw,a\nw,b\nv,c\n",
           "path;Song ID\na;w\nb;w\nc;v\n",
           "clique_id,song_id\nw,a\nw,b\nv,c\n",
           "song,version,File Name\nw,live,a\nw,studio,b\nv,live,c\n",
           "#,title,work,perf_id\n1,x,w,a\n2,y,w,b\n3,x,v,c\n",
           "w,a\nw,b\nv,c\n",
           "sep=;\na;w;\n\nb;w;\nb;w;\nc;v;\n",
           "%100, a\n%100, b\n#9 Dream, c\n",
       }) {
    EXPECT_EQ(cliques_in(text), (Cliques{{"a", "b"}, {"c"}})) << text;
  }
}

TEST_F(Lists, ErrorsNameTheLines) {
  EXPECT_THAT(reading("work_id,track_id\nw,a\nv,b\nv,a\n"),
              fails_with("'a' is in two works, on lines 2 and 4"));
  EXPECT_THAT(reading("%w\n\u00f6\n%v\no\u0308\n"), fails_with("lines 2 and 4"));
  EXPECT_THAT(reading("work_id,track_id\nw,a\n,b\n"), fails_with("line 3 has no work_id"));
  EXPECT_THAT(reading("work_id,track_id\nHello, Dolly,a\n"), fails_with("line 2 has more fields"));
  EXPECT_THAT(reading("work_id,track_id\nw,\"a\nw,b\n"), fails_with("line 2 opens a quote"));
  EXPECT_THAT(reading("work_id,track_id,note\nw,a,\"x\nw,b,\nv,c,\"y\"\n"),
              fails_with("line 2 opens a quote"));
  EXPECT_THAT(reading("work_id,track_id,track_id\nw,a,b\n"), fails_with("both named track_id"));
  EXPECT_THAT(reading("artist,path\nx,a\nx,b\n"), fails_with("line 1 has no column for the work"));
  EXPECT_THAT(reading("work_id,take\nw,a\nw,b\n"),
              fails_with("line 1 has no column for the track"));
  EXPECT_THAT(reading("a\nb\n"), fails_with("line 1 ('a') belongs to no work"));
  EXPECT_THAT(reading("work_id,track_id\n"), fails_with("lists no tracks"));
  EXPECT_THAT(reading("{\"w\": {"), fails_with("not valid JSON"));
  EXPECT_THAT(reading(R"([{"work_id": "w", "track_id": "a"}])"), fails_with("not of the form"));
  EXPECT_THAT(reading(R"({"work_id": ["w"], "track_id": ["a"]})"), fails_with("save it as CSV"));
}

TEST_F(Lists, AreUtf8OrMarkedUtf16) {
  for (const bool big_endian : {false, true}) {
    EXPECT_EQ(names_in(as_utf16(u"\ufeffBjörk\r\n東京🎵\r\n", big_endian)),
              (Names{"Björk", "東京🎵"}));
  }
  EXPECT_THAT(reading("work_id,track_id\r\nw,a\r\nw,Bj\xf6rk\r\n"),
              fails_with("line 3 is not UTF-8 text; save it as UTF-8"));
  EXPECT_THAT(reading("%w\ncaf\xe9"), fails_with("line 2 is not UTF-8"));
  EXPECT_THAT(reading(as_utf16(u"%w\na\n", false)), fails_with("line 1 is not UTF-8"));
}

TEST_F(Lists, SpellingsOfAWorkAreOneWork) {
  for (const auto& [one, other] : {std::pair{"Yesterday", "yesterday"},
                                   {"JÓGA", "jo\u0301ga"},
                                   {"Don't Go", "Don’t\u00a0 go."},
                                   {"12", "１２"},
                                   {"12", "12.0"}}) {
    EXPECT_EQ(cliques_in(fmt::format("work,track\n{},a\n{},b\n", one, other)),
              (Cliques{{"a", "b"}}));
    EXPECT_THAT(notes, ElementsAre(HasSubstr("are taken for one work"))) << one;
  }
  EXPECT_EQ(cliques_in("work,track\nJ\u00f3ga,a\nJo\u0301ga,b\nJoga,c\n"),
            (Cliques{{"a", "b"}, {"c"}}));
  EXPECT_THAT(notes, IsEmpty());
  cliques_in("work,track\n#N/A,a\n#N/A,b\n");
  EXPECT_THAT(notes, ElementsAre(HasSubstr("'#N/A' is taken for the name of a work")));
}

TEST_F(Lists, ColumnsWithNoHeaderAreReadOnlyIfTheDataDecides) {
  EXPECT_EQ(cliques_in("a\tYesterday\nb\tYesterday\n"), (Cliques{{"a", "b"}}));
  EXPECT_THAT(notes, ElementsAre(HasSubstr("column 2 ('Yesterday')")));
  EXPECT_EQ(names_in("w,a\nw,b\n"), (Names{"a", "b"}));
  for (const char* text :
       {"a,b\nc,d\n", "w,1\nw,2\nv,1\n", "a.mp3,b.mp3\na.mp3,c.mp3\n", "w,a,x\nw,b,y\n"}) {
    EXPECT_THAT(reading(text), fails_with("does not show which column is the work")) << text;
  }
}

TEST_F(Lists, AChoiceAmongColumnsIsNoted) {
  EXPECT_EQ(cliques_in("title,song_id,version,path\nx,w,1,a\ny,w,2,b\n"), (Cliques{{"a", "b"}}));
  EXPECT_THAT(notes, ElementsAre(HasSubstr("tracks are taken from the column 'path'"),
                                 HasSubstr("works are taken from the column 'song_id'")));
  EXPECT_EQ(cliques_in("work_id,path,track_id\nw,x,\"Heroes\" (live)\n"),
            (Cliques{{"\"Heroes\" (live)"}}));
  EXPECT_THAT(notes, IsEmpty());
}

TEST_F(Lists, NamesMayLookLikeSomethingElse) {
  for (const Names& names : std::vector<Names>{{"#9 Dream", "%100", "a"},
                                               {"%100", "a", "b"},
                                               {"%1", "%2"},
                                               {"#selfie", R"("A" and "B")"},
                                               {"cover", "Version", "path"},
                                               {"[live] a", "{b}"},
                                               {"C:\\Music\\a.mp3"},
                                               {"Beatles, The/Help", "Beatles, The/Girl"}}) {
    EXPECT_EQ(names_in(fmt::format("{}\n", fmt::join(names, "\n"))), names);
    EXPECT_THAT(notes, IsEmpty()) << names[0];
  }
  EXPECT_EQ(names_in("\"# 1 Crush\"\n\"7\"\" mix\"\n"), (Names{"# 1 Crush", "7\" mix"}));
  EXPECT_EQ(names_in(R"(["b", "a"])"), (Names{"b", "a"}));
  EXPECT_EQ(names_in("work_id,track_id\n,a\n"), (Names{"a"}));
  EXPECT_EQ(cliques_in("%Lennon\n#9 Dream\n%100<SEP>x\n"), (Cliques{{"#9 Dream", "%100"}}));
}

TEST_F(Lists, LinesThatGiveNoEntryAreNoted) {
  for (const auto& [text, note] :
       {std::pair{"a\n# 1 Crush\nb\n# more\n",
                  "line 2 ('# 1 Crush') and 1 more are taken for comments"},
        {"a,,\n\"b\",,\n", "every line ends in ','"},
        {"#EXTM3U\na\nb\n", "line 1 ('#EXTM3U')"},
        {"path\na\nb\n", "line 1 ('path') is taken for a header"},
        {"x\ntrack_id\na\nb\n", "line 1 ('x') is taken for a title"},
        {"work_id,track_id\nw,a\n# w,x\nw,b\n", "line 3 ('# w,x')"},
        {"%w\na<SEP>x\n#c<SEP>x\nb<SEP>x\n", "line 3 ('#c<SEP>x')"},
        {"%w\na<SEP>x\nb<SEP>x\n%100\n", "line 4 ('%100')"}}) {
    EXPECT_EQ(names_in(text), (Names{"a", "b"})) << text;
    EXPECT_THAT(notes, ElementsAre(HasSubstr(note)));
  }
  EXPECT_EQ(names_in("%1\na\nb\n%2\nc\nd\n"), (Names{"a", "b", "c", "d"}));
  EXPECT_THAT(notes, ElementsAre(HasSubstr("line 1 ('%1') and 1 more")));
}

TEST_F(Lists, NoNameIsEverDroppedInSilence) {
  check_property(2000, [&] {
    const auto start =
        rc::gen::element<std::string>("", "", "#", "# ", "%", "[", "{", "'", "=", "é");
    const auto rest =
        rc::gen::element<std::string>("a", "9 Dream", "100", "path", "song", "x,y", "x, z", "b;c");
    Names names(any_between(1, 6));
    for (std::string& name : names) name = *start + *rest;
    try {
      const Names read = names_in(fmt::format(
          "{}", fmt::join(names, *rc::gen::element<std::string>("\n", "\r\n", "\n\n"))));
      RC_ASSERT(read == names || !notes.empty());
    } catch (const Error& error) {
      RC_ASSERT(testing::Value(error.what(), testing::ContainsRegex("line [1-9]|no tracks|JSON")));
    }
  });
}

TEST_F(Lists, ATableOfNamesMayHaveATitleToo) {
  for (const char* title :
       {"My tracks\n", "My tracks,\n,\n", "Tracks\n\n", "Mine, 2nd try\n", "Made by,me\n\n"}) {
    const std::string text = fmt::format("{}path,note\na,x\nb\n", title);
    EXPECT_EQ(names_in(text), (Names{"a", "b"})) << text;
    EXPECT_THAT(notes, testing::Contains(HasSubstr("a title above the header")));
    EXPECT_EQ(ids_in(text), (Names{"a", "b"})) << text;
  }
  EXPECT_EQ(names_in("a\nName, The\nb, c\n"), (Names{"a", "Name, The", "b, c"}));
  EXPECT_EQ(names_in("w,a\nw,path\nw,b\n"), (Names{"a", "path", "b"}));
}

/// Reads as if the catalog had just these tracks.
ListReader knowing(const Runtime& runtime, const Names& ids) {
  return ListReader(runtime, [ids](const Names& names) -> std::size_t {
    return std::ranges::count_if(names, [&](auto& name) { return std::ranges::count(ids, name); });
  });
}

TEST_F(Lists, Shs100kNamesATrackAsItsFileIsNamed) {
  const Cliques usual{{"7_0", "7_1"}, {"9_0"}};
  for (const char* text : {"7\t0\n7\t1\n9\t0\n", "set_id,ver_id\r\n7,0\r\n7,1\r\n9,0\r\n",
                           "My split\n\n7;0\n7;1\n9;0\n"}) {
    EXPECT_EQ(cliques_in(text), usual) << text;
    EXPECT_EQ(ids_in(text), (Names{"7_0", "7_1", "9_0"}));
    EXPECT_EQ(knowing(runtime, {"9-0"}).names(saved(text)), (Names{"7-0", "7-1", "9-0"}));
  }
  EXPECT_EQ(cliques_in("7.0,,0\n7.0,,1\n9.0,,0\n"), usual);
  EXPECT_THAT(reading("#N/A\t0\n7\t0\n7\t1\n9\t0\n"), fails_with("line 1 does not start with two"));
  const char* whole =
      "7\t0\t\"Heroes\tA\thttps://www.youtube.com/watch?v=aaa\tTrue\n"
      "7\t1\tSong\tB, C\thttps://www.youtube.com/watch?v=b-b&t=3\tFalse\n"
      "9\t0\tCover\tD\thttps://youtu.be/ccc\tTrue\n";
  EXPECT_EQ(cliques_in(whole), usual);
  EXPECT_EQ(knowing(runtime, {"ccc"}).cliques(saved(whole)), (Cliques{{"aaa", "b-b"}, {"ccc"}}));

  // Where no version's number repeats, it is a track's id, unless the tracks show otherwise.
  const char* plain = "7\t0\n7\t1\n9\t2\n";
  EXPECT_EQ(cliques_in(plain), (Cliques{{"0", "1"}, {"2"}}));
  EXPECT_EQ(knowing(runtime, {"7_0"}).cliques(saved(plain)), (Cliques{{"7_0", "7_1"}, {"9_2"}}));
}

TEST_F(Lists, DiscogsViNamesATrackByItsVideoOrItsVersion) {
  const char* text = R"({
    "C-1": [{"version_id": "V-1", "track_title": "x", "youtube_id": "a"},
            {"youtube_id": "-b", "more": {"version_id": [1]}, "version_id": "V-2"}],
    "C-2": [{"version_id": "V-3", "youtube_id": "c"}, {"version_id": "V-4", "youtube_id": "a"}]})";
  EXPECT_EQ(cliques_in(text), (Cliques{{"a", "-b"}, {"c"}}));
  EXPECT_THAT(notes, ElementsAre(HasSubstr("youtube_id"), HasSubstr("a video to a second work")));
  EXPECT_EQ(knowing(runtime, {"V-3"}).cliques(saved(text)),
            (Cliques{{"V-1", "V-2"}, {"V-3", "V-4"}}));
  EXPECT_EQ(knowing(runtime, {"C-1:V-2"}).names(saved(text))[0], "C-1:V-1");
  EXPECT_THAT(reading(R"({"C-1": [{"id": "a"}]})"), fails_with("neither a version_id nor"));
}

TEST_F(Lists, Covers80NamesItsWorksByFolderOrByLine) {
  EXPECT_EQ(cliques_in("Help/a+1\nGirl/b+2\nHelp/c+3\n"),
            (Cliques{{"Help/a+1", "Help/c+3"}, {"Girl/b+2"}}));
  EXPECT_THAT(reading("music/a\nmusic/b\n"), fails_with("belongs to no work"));
  EXPECT_EQ(paired_cliques({"a", "b"}, {"c", "d"}), (Cliques{{"a", "c"}, {"b", "d"}}));
  EXPECT_THAT(paired_cliques({"a", "b"}, {"b", "a"}), IsEmpty());
  EXPECT_THAT(paired_cliques({"a", "b"}, {"c"}), IsEmpty());
}

TEST_F(Lists, TripletsMayShareTracks) {
  const auto triplets =
      read_triplets(saved("# query | cover | other\n%1\na\nb\nc\n%2\nc\nd\na\n"), runtime);
  ASSERT_EQ(triplets.size(), 2);
  EXPECT_EQ(triplets[1].query + triplets[1].cover + triplets[1].other, "cda");
  EXPECT_THAT(notes, IsEmpty());
  EXPECT_THAT([&] { read_triplets(saved("%1\na\nb\nc\n%2\nd\ne\n")); }, fails_with("line 6"));
}

TEST_F(Lists, EveryLineIsTheIdOfARow) {
  EXPECT_EQ(ids_in("#1\r\n%2\r\n\r\na, b\r\n# 3"), (Names{"#1", "%2", "a, b", "# 3"}));
  EXPECT_EQ(ids_in("{0f-1}\n{0a-2}\n"), (Names{"{0f-1}", "{0a-2}"}));
  EXPECT_EQ(ids_in("track_id\n#1\n%2\n"), (Names{"#1", "%2"}));
  EXPECT_EQ(ids_in(",path\n0,b\n1,a\n"), (Names{"b", "a"}));
  EXPECT_EQ(ids_in("# note\n%1\nb<SEP>x\na<SEP>y\n"), (Names{"b", "a"}));
  EXPECT_EQ(ids_in("/a, b/1.mp3\n\"c, d\"\n"), (Names{"/a, b/1.mp3", "c, d"}));
  EXPECT_THAT([&] { ids_in(R"({"w": {"b": {}, "a": {}}})"); }, fails_with("is JSON"));
  EXPECT_THAT([&] { ids_in("w,a.mp3\nw,b.mp3\n"); }, fails_with("several columns"));
  EXPECT_THAT([&] { ids_in("a\tw\nb\tw\n"); }, fails_with("several columns"));
}

TEST_F(Lists, AnyNamesSurviveWriting) {
  check_property(60, [&] {
    const auto letters =
        rc::gen::container<std::string>(rc::gen::elementOf(std::string("a,;\"'=% \t\n#")));
    const Cliques cliques{
        {*rc::gen::element<std::string>("=", "-", "@", "é") + *letters + "1", "2"},
        {"x" + *letters + "3"}};
    write_cliques(cliques, folder.path() / "list.csv");
    RC_ASSERT(read_cliques(folder.path() / "list.csv") == cliques);
  });
}

TEST_F(Lists, NoCellIsAFormula) {
  EXPECT_EQ(csv_cell("=1+1"), "'=1+1");
  EXPECT_EQ(csv_cell("\t@a"), "\"'\t@a\"");
  EXPECT_EQ(csv_cell("a \"b\", c"), "\"a \"\"b\"\", c\"");
}

}  // namespace
}  // namespace coverseek
