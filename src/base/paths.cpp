#include "base/paths.hpp"

#include "base/text.hpp"

namespace coverseek {
namespace {

constexpr std::string_view audio_extensions =
    " 3g2 3gp aac ac3 aif aifc aiff alac amr ape asf au avi caf dff dsf dts eac3 flac flv m2ts m4a"
    " m4b m4p m4r m4v mka mkv mlp mov mp1 mp2 mp3 mp4 mpa mpc mpeg mpg mpga mts mxf oga ogg ogv oma"
    " opus ra rf64 rm shn snd spx tak thd ts tta vob voc w64 wav wave weba webm wma wmv wv ";

}  // namespace

FileKind file_kind(std::string_view path) {
  const std::string extension = lower_case(path.substr(without_extension(path).size()));
  if (extension == ".h5" || extension == ".hdf5") return FileKind::hdf5;
  if (extension == ".npy") return FileKind::npy;
  if (extension == ".mid" || extension == ".midi" || extension == ".kar" || extension == ".rmi")
    return FileKind::midi;
  if (extension.empty() || extension.find(' ') != extension.npos) return FileKind::other;
  const bool listed =
      audio_extensions.find(' ' + extension.substr(1) + ' ') != audio_extensions.npos;
  return listed ? FileKind::audio : FileKind::other;
}

std::string path_id(const std::filesystem::path& path) {
  const std::filesystem::path absolute = std::filesystem::absolute(path);
  return std::filesystem::weakly_canonical(absolute.parent_path()) / absolute.filename();
}

}  // namespace coverseek
