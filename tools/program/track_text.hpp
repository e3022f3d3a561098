#pragma once

// A track as `list` and `search` show it.

#include <string>

#include "output.hpp"

namespace coverseek::program {

/// A path under the current folder is shown from there. It still names its track.
std::string short_id(const std::string& id);

/// The two cells of a table that say which track a row is. Without a title, a file's name takes
/// its place and the source is the folder; and any other id takes its place and has no source.
struct TrackCells {
  TrackCells(const std::string& id, std::string tagged_title);

  std::string title;
  std::string source;
};

/// Appends the tags that a match or a listed track has to an open JSON object.
void add_json_tags(std::string& json, const auto& track) {
  const auto add = [&](std::string_view key, std::string_view text) {
    if (!text.empty()) add_json_string(json += key, text);
  };
  add(R"(,"title":)", track.title);
  add(R"(,"artist":)", track.artist);
  add(R"(,"album":)", track.album);
  add(R"(,"composer":)", track.composer);
  add(R"(,"isrc":)", track.isrc);
}

}  // namespace coverseek::program
