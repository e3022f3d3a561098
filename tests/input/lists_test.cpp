#include "base/csv.hpp"
#include "input/list_entries.hpp"
#include "support/fixtures.hpp"
#include "support/property.hpp"

namespace coverseek {
namespace {

Cliques cliques_in(std::string_view text) { return to_cliques(parse_list(text)); }
auto reading(const std::string& text) {
  return [=] { return cliques_in(text); };
}

TEST(Lists, EveryFormatAndEveryWayOfSavingGiveTheSameCliques) {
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
       }) {
    EXPECT_EQ(cliques_in(text), (Cliques{{"a", "b"}, {"c"}})) << text;
  }
}

TEST(Lists, ErrorsNameTheLines) {
  EXPECT_THAT(reading("work_id,track_id\nw,a\nv,b\nv,a\n"),
              fails_with("'a' is in two works, on lines 2 and 4"));
  EXPECT_THAT(reading("%w\na\n%v\na\n"), fails_with("lines 2 and 4"));
  EXPECT_THAT(reading("work_id,track_id\nw,a\n,b\n"), fails_with("line 3 has no work_id"));
  EXPECT_THAT(reading("work_id,track_id\nHello, Dolly,a\n"), fails_with("line 2 has more fields"));
  EXPECT_THAT(reading("work_id,track_id\nw,\"a\nw,b\n"), fails_with("line 2 opens a quote"));
  EXPECT_THAT(reading("work_id,track_id,track_id\nw,a,b\n"), fails_with("both named track_id"));
  EXPECT_THAT(reading("w,a\nw,b\n"), fails_with("needs a header"));
  EXPECT_THAT(reading("work_id,track_id\n"), fails_with("lists no tracks"));
  EXPECT_THAT(reading(std::string("\xff\xfew\0", 4)), fails_with("save it as UTF-8"));
  EXPECT_THAT(reading("{\"w\": {"), fails_with("not valid JSON"));
}

TEST(Lists, TripletsMayShareTracks) {
  const auto triplets =
      to_triplets(parse_list("# query | cover | other\n%1\na\nb\nc\n%2\nc\nd\na\n"));
  ASSERT_EQ(triplets.size(), 2);
  EXPECT_EQ(triplets[1].query + triplets[1].cover + triplets[1].other, "cda");
  EXPECT_THAT([] { to_triplets(parse_list("%1\na\nb\nc\n%2\nd\ne\n")); }, fails_with("line 6"));
}

TEST(Lists, EveryLineIsTheIdOfARow) {
  EXPECT_EQ(parse_ids("#1\r\n%2\r\n\r\na, b\r\n"), (Names{"#1", "%2", "a, b"}));
  EXPECT_EQ(parse_ids("{0f-1}\n{0a-2}\n"), (Names{"{0f-1}", "{0a-2}"}));
  EXPECT_EQ(parse_ids("track_id\n#1\n%2\n"), (Names{"#1", "%2"}));
  EXPECT_EQ(parse_ids("# note\n%1\nb<SEP>x\na<SEP>y\n"), (Names{"b", "a"}));
  EXPECT_EQ(parse_ids("/a, b/1.mp3\n\"c, d\"\n"), (Names{"/a, b/1.mp3", "c, d"}));
  EXPECT_THAT([] { parse_ids(R"({"w": {"b": {}, "a": {}}})"); }, fails_with("is JSON"));
  EXPECT_THAT([] { parse_ids("w,a.mp3\nw,b.mp3\n"); }, fails_with("several columns"));
  EXPECT_THAT([] { parse_ids("a\tw\nb\tw\n"); }, fails_with("several columns"));
}

TEST(Lists, AnyNamesSurviveWriting) {
  const TemporaryFolder folder;
  check_property(60, [&] {
    const auto letters =
        rc::gen::container<std::string>(rc::gen::elementOf(std::string("a,;\"'=% \t\n#")));
    const Cliques cliques{
        {*rc::gen::element<std::string>("=", "-", "@", "x") + *letters + "1", "2"},
        {"x" + *letters + "3"}};
    write_cliques(cliques, folder.path() / "list.csv");
    RC_ASSERT(read_cliques(folder.path() / "list.csv") == cliques);
  });
}

TEST(Lists, NoCellIsAFormula) {
  EXPECT_EQ(csv_cell("=1+1"), "'=1+1");
  EXPECT_EQ(csv_cell("\t@a"), "\"'\t@a\"");
  EXPECT_EQ(csv_cell("a \"b\", c"), "\"a \"\"b\"\", c\"");
}

}  // namespace
}  // namespace coverseek
