#include "coverseek/lists.hpp"

#include "base/fail.hpp"
#include "base/output_file.hpp"
#include "coverseek/text.hpp"
#include "input/list_entries.hpp"

namespace coverseek {
namespace {

constexpr std::size_t longest_list = std::size_t{1} << 30;

std::vector<ListEntry> read_entries(const std::filesystem::path& path) {
  return parse_list(read_file(path, longest_list));
}

}  // namespace

Cliques read_cliques(const std::filesystem::path& path, const Runtime& /*runtime*/) {
  return about(path, [&] { return to_cliques(read_entries(path)); });
}

std::vector<Triplet> read_triplets(const std::filesystem::path& path, const Runtime& /*runtime*/) {
  return about(path, [&] { return to_triplets(read_entries(path)); });
}

Names read_names(const std::filesystem::path& path, const Runtime& /*runtime*/) {
  Names names;
  for (ListEntry& entry : about(path, [&] { return read_entries(path); })) {
    names.push_back(std::move(entry.track));
  }
  return names;
}

Names read_ids(const std::filesystem::path& path, const Runtime& /*runtime*/) {
  return about(path, [&] { return parse_ids(read_file(path, longest_list)); });
}

void write_cliques(const Cliques& cliques, const std::filesystem::path& path) {
  std::string text = "work_id,track_id\n";
  for (std::size_t work = 0; work < cliques.size(); ++work) {
    for (const std::string& name : cliques[work]) {
      text += fmt::format("{},{}\n", work + 1, csv_cell(name));
    }
  }
  write_output(path, OutputKind::cliques, [&](const Writer& write) { write(bytes_of(text)); });
}

}  // namespace coverseek
