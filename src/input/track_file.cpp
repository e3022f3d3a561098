#include "input/track_file.hpp"

#include "base/fail.hpp"
#include "base/npy.hpp"
#include "base/paths.hpp"
#include "chroma/beats.hpp"
#include "input/da_tacos.hpp"
#include "input/midi.hpp"
#include "input/msd.hpp"

namespace coverseek {
namespace {

Track read_npy_chroma(const std::filesystem::path& path) {
  const MappedFile file(path);
  const NpyMatrix array(file.bytes());
  const bool transposed = array.rows() == pitch_classes;
  if (transposed == (array.columns() == pitch_classes)) {
    fail("holds a {} × {} array, {}", array.rows(), array.columns(),
         transposed ? "so its beats cannot be told from its pitch classes"
                    : "not beats × 12 or 12 × beats");
  }
  const std::size_t beats = transposed ? array.columns() : array.rows();
  check_beat_count(beats);
  return track_from_chroma(copy_of<double>(array, beats, pitch_classes, transposed));
}

}  // namespace

void read_track_file(const std::filesystem::path& path, Feature feature, const TrackSink& sink) {
  const FileKind kind = file_kind(path.native());
  if (kind == FileKind::npy) return sink.track(read_npy_chroma(path));
  if (kind == FileKind::midi) return read_midi(MappedFile(path).bytes(), sink);
  const hdf5::File file(path);
  is_da_tacos(file) ? sink.track(read_da_tacos(file, path, feature)) : read_msd(file, sink);
}

}  // namespace coverseek
