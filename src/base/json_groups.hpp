#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace coverseek {

struct JsonMember {
  std::string group;  ///< its key, or its place in an array from 1; empty in a flat array
  std::string name;
  std::string video;        ///< the youtube_id of a version, if it has one
  bool is_version = false;  ///< whether it is an object of Discogs-VI, named by its version_id
};

/// Whether `text` starts as a JSON object or array does. "[live] take" and "{0f-1}" do not.
bool looks_like_json(std::string_view text);

/// The members of {group: {name: anything}}, {group: [name]}, {group: [{"version_id": name}]},
/// [[name]] or [name], in the order of the text. A key that is repeated loses none of its members.
std::vector<JsonMember> parse_json_groups(std::string_view text);

}  // namespace coverseek
