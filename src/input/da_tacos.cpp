#include "input/da_tacos.hpp"

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "base/paths.hpp"
#include "chroma/beats.hpp"
#include "chroma/front_ends.hpp"
#include "input/data_set_names.hpp"

namespace coverseek {
namespace fs = std::filesystem;
namespace {

constexpr double frame_rate = 44100.0 / 512;
constexpr std::size_t most_frames = 2'000'000;  // over six hours
constexpr double most_overrun = 10;  // seconds: the features' extractors end a little apart
constexpr const char* beats_node = "/madmom_features/onsets";
constexpr const char* chroma_nodes[] = {"/hpcp", "/chroma_cens", "/crema"};  // as in `Feature`

/// The same track's file in the madmom tree.
fs::path beats_file(const fs::path& path) {
  const std::string stem = path.stem();
  const std::string own = stem.substr(std::min(stem.rfind('_'), stem.size()));
  const auto renamed = [&](const std::string& name) {
    return name.ends_with(own) ? name.substr(0, name.size() - own.size()) + "_madmom" : name;
  };
  const fs::path work = path.parent_path();
  const fs::path tree = work.parent_path();
  return tree.parent_path() / renamed(tree.filename()) / renamed(work.filename()) /
         (renamed(stem) + path.extension().string());
}

/// deepdish stores an empty array as a list of its dimensions, marked with this attribute.
bool is_empty(const hdf5::Dataset& array) { return array.has_attribute("zeroarray_dtype"); }

/// In seconds.
std::vector<double> read_beats(const hdf5::File& file) {
  const hdf5::Dataset onsets = file.dataset(beats_node);
  if (is_empty(onsets) || onsets.rows() < 2) fail("has no beats");
  if (onsets.columns() != 1) fail("{} is not a list", beats_node);
  check_beat_count(onsets.rows());
  const Matrix<double> frames = onsets.numbers({0, onsets.rows()});
  check_times(frames.values(), beats_node);
  std::vector<double> times;
  for (const double frame : frames.values()) times.push_back(frame / frame_rate);
  return times;
}

std::vector<double> find_beats(const hdf5::File& file, const fs::path& path) {
  if (file.has(beats_node)) return read_beats(file);
  const fs::path beside = beats_file(path);
  if (!exists(beside))
    fail("the HDF5 node {} is missing, and there is no {}", beats_node, beside.string());
  return about(beside, [&] { return read_beats(hdf5::File(beside)); });
}

/// Frames × 12, from C.
Matrix<double> read_frames(const hdf5::Dataset& array, Feature feature) {
  if (is_empty(array)) fail("{} is empty", array.name());
  const bool transposed = array.columns() != pitch_classes;
  if (transposed && array.rows() != pitch_classes) {
    fail("{} is {} × {}, not frames × 12 or 12 × frames", array.name(), array.rows(),
         array.columns());
  }
  const std::size_t count = transposed ? array.columns() : array.rows();
  if (count == 0 || count > most_frames)
    fail("{} has {} frames, and the limit is 1 to {}", array.name(), count, most_frames);

  const Matrix<double> stored = array.numbers({0, array.rows()});
  const std::size_t bin_of_c = feature == Feature::hpcp ? 3 : 0;  // HPCP starts at A
  Matrix<double> frames(count, pitch_classes);
  for (std::size_t frame = 0; frame < count; ++frame) {
    for (std::size_t pitch = 0; pitch < pitch_classes; ++pitch) {
      const std::size_t bin = (pitch + bin_of_c) % pitch_classes;
      const double value = transposed ? stored[bin][frame] : stored[frame][bin];
      if (!(value >= 0) || std::isinf(value)) fail("{} holds {}", array.name(), value);
      frames[frame][pitch] = value;
    }
  }
  return frames;
}

/// acoss gives a track its file's name as its id, and files in different folders can share a name.
/// Such an id is kept only if it has a data set's form, as P_123 does. Otherwise this returns an
/// empty string, and the file's path becomes the id.
std::string track_id(const hdf5::File& file, std::string_view path) {
  const std::string stated = file.attribute("track_id");
  const std::string_view stem = without_extension(file_name(path));
  const bool is_file_name = stated == stem || without_extension(stated) == stem;
  return stated.empty() || is_file_name ? std::string(id_in_file_name(path)) : stated;
}

}  // namespace

bool is_da_tacos(const hdf5::File& file) {
  return !file.has("/analysis") &&
         (file.has("/madmom_features") ||
          std::ranges::any_of(chroma_nodes, [&](const char* node) { return file.has(node); }));
}

Track read_da_tacos(const hdf5::File& file, const fs::path& path, Feature feature) {
  const char* node = chroma_nodes[static_cast<std::size_t>(feature)];
  for (std::size_t i = 0; i < std::size(chroma_nodes) && !file.has(node); ++i) {
    if (!file.has(chroma_nodes[i])) continue;
    fail("the HDF5 node {} is missing; to use its {}, give --feature {}", node, chroma_nodes[i],
         to_string(static_cast<Feature>(i)));
  }
  const Matrix<double> frames = read_frames(file.dataset(node), feature);
  const std::vector<double> beats = find_beats(file, path);
  const double seconds = static_cast<double>(frames.rows()) / frame_rate;
  if (beats.back() > seconds + most_overrun) {
    fail("its beats run to {:.0f} s, past the end of {} at {:.0f} s", beats.back(), node, seconds);
  }
  Track track = track_from_frames(frames, frame_rate, beats);
  track.id = track_id(file, path.native());
  track.front_end = front_end_of(feature);
  return track;
}

}  // namespace coverseek
