#include "input/reader_pool.hpp"

#include <sys/stat.h>

#include <thread>

#include "backend/context.hpp"
#include "input/discovery.hpp"
#include "support/fixtures.hpp"

namespace coverseek {
namespace {

const ReaderOptions mock{.audio_reader = companion_file("coverseek-mock-reader")};

/// A letter for each track, and each file's problem.
std::string transcript(const std::vector<std::string>& paths) {
  std::string text;
  read_files(paths, mock, Runtime(), [&](std::size_t file, Message&& message) {
    text += message.kind == Message::Kind::track ? "t" : fmt::format("[{} {}]", file, message.text);
  });
  return text;
}

TEST(ReaderPool, ACrashCostsOneFile) {
  EXPECT_EQ(transcript({"2", "crash", "crash", "throw", "crash", "crash", "1"}),
            "tt[0 ][1 its decoder crashed (Killed)][2 its decoder crashed (Killed)][3 bad bytes]"
            "[4 its decoder crashed (Killed)][5 its decoder crashed (Killed)]t[6 ]");
}

TEST(ReaderPool, FilesLargerThanTheMailboxArriveInOrder) {
  const std::string many(700, 't');
  EXPECT_EQ(transcript({"700", "700", "700", "1"}),
            many + "[0 ]" + many + "[1 ]" + many + "[2 ]t[3 ]");
}

TEST(ReaderPool, ABuildWithoutFfmpegSaysSo) {
  const std::string path = "song.mp3";
  std::string reason;
  read_files({&path, 1}, {.audio_reader = "/no/such/reader"}, Runtime(),
             [&](auto, Message&& end) { reason = end.text; });
  EXPECT_THAT(reason, testing::HasSubstr("built without FFmpeg"));
}

TEST(ReaderPool, TheConsumerCanStopIt) {
  const std::vector<std::string> endless(3, "2000000000");
  EXPECT_THAT(
      [&] { read_files(endless, mock, Runtime(), [](auto, auto&&) { throw Error("enough"); }); },
      fails_with("enough"));
}

TEST(ReaderPool, ANoteGoesToTheUserAndNotToTheConsumer) {
  std::vector<std::string> notices;
  const Runtime runtime({.on_notice = [&, caller = std::this_thread::get_id()](const auto& text) {
    EXPECT_EQ(std::this_thread::get_id(), caller);
    notices.push_back(text);
  }});
  const std::vector<std::string> paths = {"0", "note"};
  read_files(paths, mock, runtime,
             [](auto, Message&& message) { EXPECT_EQ(message.kind, Message::Kind::end); });
  EXPECT_THAT(notices, testing::ElementsAre("note: is scratched"));
}

TEST(ReaderPool, TagsArriveAsValidUtf8) {
  const std::string path = "tags";
  Track track;
  read_files({&path, 1}, mock, Runtime(), [&](auto, Message&& message) {
    if (message.kind == Message::Kind::track) track = std::move(message.track);
  });
  EXPECT_EQ(track.title, "Caf\ufffd");
  EXPECT_EQ(track.artist, std::string(1023, 'a') + "\ufffd");  // cut inside a character
  EXPECT_EQ(track.album, "Début");
  EXPECT_EQ(track.composer, "Björk");
  EXPECT_EQ(track.isrc, "GBAYE6500521");
}

/// Its progress callback throws the third time that it is called, as Python's does after Ctrl-C.
Runtime interrupted_runtime() {
  return Runtime({.on_progress = [calls = 0](auto...) mutable {
    if (++calls == 3) throw Error("interrupted");
  }});
}

TEST(ReaderPool, WaitingForAReaderOrAPipeCanBeInterrupted) {
  const TemporaryFolder folder;
  const std::string pipe = folder.path() / "pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  for (const std::string& path : {std::string("hang"), pipe}) {
    const Runtime runtime = interrupted_runtime();
    const Progress progress(runtime, "reading", 1);
    EXPECT_THAT([&] { read_files({&path, 1}, mock, runtime, [](auto, auto&&) {}); },
                fails_with("interrupted"));
  }
}

TEST(Discovery, AWalkCanBeInterrupted) {
  const TemporaryFolder folder;
  for (int i = 0; i < 100; ++i) write_text(folder.path() / fmt::format("{}.mp3", i), "");
  EXPECT_THAT([&] { discover({&folder.path(), 1}, Feature::hpcp, interrupted_runtime()); },
              fails_with("interrupted"));
}

TEST(Discovery, TellsOfPipesAndOfFilesPassedOver) {
  const TemporaryFolder folder;
  for (const char* name : {"a.mp3", "b.aax", "c.aax", "cover.jpg"})
    write_text(folder.path() / name, "");
  const Discovery found =
      discover(Paths{folder.path(), "-", "/dev/fd/0"}, Feature::hpcp, Runtime());
  EXPECT_THAT(found.files, testing::ElementsAre((folder.path() / "a.mp3").string(), "/dev/stdin"));
  EXPECT_THAT(found.pipes, testing::ElementsAre("/dev/stdin"));
  EXPECT_EQ(found.passed_over, 2);
}

TEST(ReaderPool, AReaderThatDoesNotStartIsNotBlamedOnTheFiles) {
  EXPECT_THAT([] { try_reader("/no/such/reader"); }, fails_with("cannot be started"));
  const std::string path = "1";
  EXPECT_THAT(
      [&] {
        read_files({&path, 1}, {.audio_reader = "/bin/false"}, Runtime(), [](auto, auto&&) {});
      },
      fails_with("does not start"));
}

}  // namespace
}  // namespace coverseek
