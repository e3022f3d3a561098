#include "input/reader_pool.hpp"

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
