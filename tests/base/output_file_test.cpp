#include "base/output_file.hpp"

#include <sys/stat.h>

#include "support/fixtures.hpp"

namespace coverseek {
namespace {

namespace fs = std::filesystem;

class OutputFiles : public testing::Test {
 protected:
  [[nodiscard]] fs::path at(const std::string& name) const { return folder.path() / name; }
  [[nodiscard]] std::string content(const std::string& name) const {
    return read_file(at(name), 1 << 20);
  }
  [[nodiscard]] auto files() const {
    return std::distance(fs::directory_iterator(folder.path()), {});
  }

  static std::function<void(const Writer&)> giving(const std::string& text) {
    return [=](const Writer& write) { write(bytes_of(text)); };
  }

  /// Writes a row of `columns` values for each line of `ids`.
  void embed_to(const fs::path& path, std::string_view ids, std::size_t columns = 3) {
    Matrix<float> vectors(std::ranges::count(ids, '\n'), columns);
    std::ranges::fill(vectors.values(), 0.123456F);
    write_vectors(path, ids, giving(npy_bytes(vectors)));
  }

  TemporaryFolder folder;
};

TEST_F(OutputFiles, DraftsOfOneThreadIdDoNotCollide) {
  replace_file(at("a"), [&](const Writer& write) {
    replace_file(at("b"), giving("second"));
    giving("first")(write);
  });
  EXPECT_EQ(content("a"), "first");
  EXPECT_EQ(content("b"), "second");
  EXPECT_EQ(files(), 2);
}

TEST_F(OutputFiles, ADraftIsAsPrivateAsTheFileItReplaces) {
  write_text(at("a"), "old");
  chmod(at("a").c_str(), 0640);
  replace_file(at("a"), [&](const Writer&) {
    EXPECT_EQ(files(), 2);
    for (const auto& entry : fs::directory_iterator(folder.path())) {
      EXPECT_EQ(entry.status().permissions(), fs::perms{0640});
    }
  });
}

TEST_F(OutputFiles, ALinkStaysALink) {
  fs::create_symlink("not-yet", at("link"));
  replace_file(at("link"), giving("new"));
  EXPECT_EQ(content("not-yet"), "new");
  fs::create_symlink("away/track.npy", at("absent"));
  EXPECT_THAT([&] { replace_file(at("absent"), giving("new")); }, fails_with("cannot be written"));
  fs::create_symlink("circle", at("circle"));
  EXPECT_THAT([&] { replace_file(at("circle"), giving("new")); }, fails_with("in a circle"));
}

TEST_F(OutputFiles, VectorsOfTwelveDimensionsAreNotChroma) {
  Random random(1);
  const auto chroma = random_chroma(500, random);
  for (int run = 0; run < 2; ++run) {
    write_chroma(chroma, at("chroma.npy"));
    embed_to(at("vectors.npy"), "a\n", 12);
  }
  EXPECT_THAT([&] { write_chroma(chroma, at("vectors.npy")); }, fails_with("holds a matrix"));
  EXPECT_THAT([&] { embed_to(at("chroma.npy"), "a\n", 12); }, fails_with("holds a track's"));
}

TEST_F(OutputFiles, IdsAreReplacedOnlyWithTheirVectors) {
  embed_to(at("v.npy"), "b\na\n");
  embed_to(at("v.npy"), "a\nb\nc\n");
  EXPECT_EQ(content("v.ids.txt"), "a\nb\nc\n");
  fs::remove(at("v.npy"));
  EXPECT_THAT([&] { embed_to(at("v.npy"), "a\nb\nd\n"); }, fails_with("v.ids.txt: is not a list"));
  EXPECT_EQ(files(), 1);
  embed_to(at("v.npy"), "a\nb\nc\n");  // the same list again, so nothing is lost
  write_text(at("v.ids.txt"), "mine\n");
  EXPECT_THAT([&] { embed_to(at("v.npy"), "a\n"); }, fails_with("v.ids.txt: is not a list"));
  EXPECT_EQ(content("v.ids.txt"), "mine\n");
}

TEST_F(OutputFiles, AFailureKeepsBothVectorsAndIds) {
  embed_to(at("v.npy"), "a\n");
  const std::string old = content("v.npy");
  const auto stopped = [](const Writer&) { throw Error("stopped"); };
  EXPECT_THAT([&] { write_vectors(at("v.npy"), "b\n", stopped); }, fails_with("stopped"));
  EXPECT_EQ(content("v.npy") + content("v.ids.txt"), old + "a\n");
  EXPECT_EQ(files(), 2);
}

TEST_F(OutputFiles, ADeviceGetsNoIds) {
  fs::create_symlink("/dev/null", at("nowhere"));
  embed_to(at("nowhere"), "a\n");
  EXPECT_EQ(files(), 1);
}

}  // namespace
}  // namespace coverseek
