#include "input/other_files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "base/paths.hpp"
#include "base/text.hpp"

namespace coverseek {
namespace {

/// Pictures, playlists, lyrics, documents, rippers' logs and checksums, players' databases, and our
/// own outputs.
constexpr std::string_view companion_extensions =
    ".avif .bmp .gif .heic .jpeg .jpg .png .svg .tif .tiff .webp "
    ".asx .cue .m3u .m3u8 .pls .wpl .xspf .lrc .srt .vtt "
    ".csv .doc .docx .htm .html .json .md .nfo .pdf .rtf .tsv .txt .url .xml "
    ".accurip .ffp .log .md5 .sfv .sha1 .sha256 .toc .torrent .asd .db .ini .itl .safetensors";

bool comes_with_music(std::string_view extension) {
  static const std::vector<std::string_view> listed = split(companion_extensions, ' ');
  return std::ranges::count(listed, extension) > 0;
}

}  // namespace

void OtherFiles::add(std::string_view path) {
  ++in_this_input_[lower_case(path.substr(without_extension(path).size()))];
}

void OtherFiles::end_input(bool has_tracks) {
  for (const auto& [extension, files] : in_this_input_) {
    if (!has_tracks || !comes_with_music(extension)) counted_[extension] += files;
  }
  in_this_input_.clear();
}

std::size_t OtherFiles::count() const {
  std::size_t total = 0;
  for (const auto& [extension, files] : counted_) total += files;
  return total;
}

std::string OtherFiles::summary() const {
  constexpr std::size_t most_examples = 5;
  std::vector<std::pair<std::string, std::size_t>> kinds(counted_.begin(), counted_.end());
  std::ranges::stable_sort(kinds, std::greater(), [](const auto& kind) { return kind.second; });
  std::vector<std::string> examples;
  for (const auto& [extension, files] : kinds) {
    examples.push_back(fmt::format("{} {}", files, extension.empty() ? "with none" : extension));
  }
  if (examples.size() > most_examples) {
    examples.resize(most_examples);
    examples.emplace_back("and others");
  }
  return fmt::format(
      "passed over {} file{} whose extension is not that of a track ({}); a file that is named as "
      "an input is tried as audio",
      count(), count() == 1 ? "" : "s", fmt::join(examples, ", "));
}

}  // namespace coverseek
