#include "track_text.hpp"

#include <filesystem>

namespace coverseek::program {

std::string short_id(const std::string& id) {
  std::error_code ignored;
  static const std::string here = std::filesystem::current_path(ignored) / "";
  return id.starts_with(here) ? id.substr(here.size()) : id;
}

TrackCells::TrackCells(const std::string& id, std::string tagged_title)
    : title(std::move(tagged_title)), source(short_id(id)) {
  if (!title.empty()) return;
  const std::size_t name = id.starts_with('/') ? source.rfind('/') + 1 : 0;
  title = source.substr(name);
  source.erase(name);
}

}  // namespace coverseek::program
