#include "backend/context.hpp"
#include "base/fail.hpp"
#include "base/paths.hpp"
#include "coverseek/add.hpp"
#include "input/pipes.hpp"
#include "input/reader_pool.hpp"

namespace coverseek {

std::vector<Track> read_tracks(const Paths& paths, Feature feature, const Runtime& runtime) {
  std::vector<std::string> ids(paths.size());
  std::ranges::transform(paths, ids.begin(), input_id);
  for (const std::string& id : ids) {
    if (is_pipe(id) && std::ranges::count(ids, id) > 1)
      fail<UsageError>("{}: is a pipe, which can be read only once", id);
  }
  std::vector<Track> tracks;
  const Progress progress(runtime, "reading files", paths.size());
  read_files(ids, {feature}, runtime, [&](std::size_t file, Message&& message) {
    const std::string path = paths[file];
    const bool last = message.kind == Message::Kind::end;
    if (!last && (tracks.size() > file || !message.text.empty()))
      fail("{}: holds more than one track", path);
    if (!message.text.empty()) fail("{}: {}", path, message.text);
    if (last && tracks.size() == file) fail("{}: holds no track", path);
    last ? progress.reach(file + 1) : tracks.push_back(std::move(message.track));
  });
  return tracks;
}

Track read_track(const std::filesystem::path& path, Feature feature) {
  return std::move(read_tracks({path}, feature)[0]);
}

}  // namespace coverseek
