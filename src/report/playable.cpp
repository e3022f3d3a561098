#include "report/playable.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "base/paths.hpp"
#include "catalog/sources.hpp"
#include "coverseek/add.hpp"
#include "coverseek/error.hpp"
#include "coverseek/text.hpp"

namespace coverseek {
namespace {

/// Every byte that could mean something in a URL or in HTML is spelled as %NN.
std::string file_url(std::string_view path) {
  std::string url = "file://";
  for (const char c : path) {
    const bool is_plain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
                          (c >= '-' && c <= '9') || c == '_';  // '.' and '/' lie before '0'
    url += is_plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return url;
}

/// A file of an unknown kind was read as audio. A descriptor would be another file in a browser.
bool names_audio_file(const std::string& path) {
  const FileKind kind = file_kind(path);
  return (kind == FileKind::audio || kind == FileKind::other) && path.starts_with('/') &&
         !path.starts_with("/dev/fd/") && !path.starts_with("/dev/stdin") &&
         !path.starts_with("/proc/");
}

/// A file that cannot be read still gets its place on the page.
Track read_again(const std::string& path, const Runtime& runtime) try {
  return std::move(read_tracks({path}, Feature::hpcp, runtime)[0]);
} catch (const Error&) {
  return {};
}

}  // namespace

std::string track_name(std::string_view id, std::string_view title, std::string_view artist) {
  return track_text(id.starts_with('/') ? file_name(id) : id, title, artist);
}

std::optional<Stretch> Playable::whole() const {
  if (track.chroma.empty()) return {};
  const double end = track.times.empty() ? NAN : track.times.back();
  return Stretch{0, track.chroma.size(), std::isnan(end) ? NAN : 0, end};
}

Playable playable(const Store& store, const std::string& id, const Runtime& runtime) {
  Playable found{.silence = "no audio file"};
  const std::array keys{key_of(store, id)};
  std::vector<std::string> paths{id};
  if (keys[0] != 0) {
    found.track = std::move(load_tracks(store, keys)[0]);
    const auto files = files_of(store, keys);
    for (const Source& source : files[0]) paths.push_back(source.path);
  }
  for (const std::string& path : paths) {
    if (!names_audio_file(path)) continue;
    if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored))
      found.url = file_url(path);
    if (is_gone(path)) found.silence = "file is gone";
  }
  if (keys[0] == 0 && !found.url.empty()) found.track = read_again(id, runtime);
  found.name = track_name(id, found.track.title, found.track.artist);
  found.source = id.ends_with(found.name) ? id.substr(0, id.size() - found.name.size()) : id;
  return found;
}

}  // namespace coverseek
