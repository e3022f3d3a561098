#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <fstream>
#include <string>
#include <vector>

#include "base/npy.hpp"
#include "coverseek/coverseek.hpp"
#include "coverseek/files.hpp"
#include "support/samples.hpp"

namespace coverseek {

/// Matches a function that throws an `Error` with `text` in its message.
inline auto fails_with(const std::string& text) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(text));
}

inline void write_text(const std::filesystem::path& path, std::string_view text) {
  create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << text;
}

inline std::string npy_bytes(const Matrix<float>& matrix) {
  return npy_header("<f4", std::array{matrix.rows(), matrix.columns()}) +
         std::string(text_in(bytes_of(matrix.values())));
}

/// A test with a folder of its own, and a catalog in it.
class CatalogTest : public testing::Test {
 protected:
  [[nodiscard]] std::filesystem::path at(const std::string& name) const {
    return folder.path() / name;
  }

  Track track(const std::string& id, std::size_t beats = 90) {
    return {.id = id, .front_end = "test", .chroma = random_chroma(beats, random)};
  }

  AddReport add(const std::vector<Track>& tracks) { return add_tracks(catalog, tracks, runtime); }

  /// Writes a file of beat chroma, and returns its path.
  std::string file(const std::string& name, std::size_t beats = 90) {
    write_text(at(name), npy_bytes(to_matrix(random_chroma(beats, random))));
    return at(name);
  }

  /// Imports one-dimensional vectors, so that distances can be checked by eye.
  System on_a_line(const std::vector<std::pair<std::string, float>>& places) {
    Names ids;
    Matrix<float> vectors(places.size(), 1);
    for (const auto& [id, place] : places) {
      vectors[ids.size()][0] = place;
      ids.push_back(id);
    }
    import_vectors(catalog, "line", ids, vectors, runtime);
    return System::choose(catalog, "line");
  }

  [[nodiscard]] std::size_t shard_files() const {
    return std::distance(std::filesystem::directory_iterator(at("catalog/shards")), {});
  }

  TemporaryFolder folder;
  Random random{7};
  std::vector<std::string> notices;
  Runtime runtime{
      {.device = Device::cpu, .on_notice = [this](const auto& text) { notices.push_back(text); }}};
  Catalog catalog = Catalog::open_or_create(at("catalog"));
  Model ftm{Recipe::parse("ftm")};
};

}  // namespace coverseek
