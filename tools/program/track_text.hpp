#pragma once

// A track as the commands show it.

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

/// Calls `take(name, text)` for each tag that a match or a listed track has.
void for_each_tag(const auto& track, const auto& take) {
  const auto visit = [&](const char* name, const std::string& text) {
    if (!text.empty()) take(name, text);
  };
  visit("title", track.title);
  visit("artist", track.artist);
  visit("album", track.album);
  visit("composer", track.composer);
  visit("isrc", track.isrc);
}

/// Appends those tags to an open JSON object.
void add_json_tags(std::string& json, const auto& track) {
  for_each_tag(track, [&](const char* name, const std::string& text) {
    add_json_string(json.append(",\"").append(name).append("\":"), text);
  });
}

}  // namespace coverseek::program
