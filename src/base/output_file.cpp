#include "base/output_file.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "base/npy.hpp"
#include "base/own_output.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"

namespace coverseek {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view ids_suffix = ".ids.txt";

std::string_view describe(OutputKind kind) {
  switch (kind) {
    case OutputKind::chroma: return "a track's chroma";
    case OutputKind::vectors: return "a matrix of vectors";
    case OutputKind::ids: return "a list of ids";
    case OutputKind::model: return "a model";
    case OutputKind::cliques: return "a list of cliques";
    case OutputKind::report: return "a report";
    case OutputKind::plot: return "a plot";
    case OutputKind::distances: return "a matrix of distances";
    case OutputKind::per_query: return "a table of queries' scores";
  }
  return "";
}

[[noreturn]] void refuse(const fs::path& path, std::string_view reason) {
  fail<UsageError>("{}: {}, so it cannot be the output; choose another name, or delete it first",
                   path.string(), reason);
}

/// The file need not exist: SQLite's journals and new shards would collide with it later.
bool is_in_catalog(const fs::path& file) {
  std::error_code ignored;
  const std::string name = file.filename();
  const fs::path folder = file.parent_path();
  return name == database_name || name.starts_with(std::string(database_name) + '-') ||
         name == lock_name ||
         (folder.filename() == shard_folder_name &&
          exists(folder.parent_path() / database_name, ignored));
}

/// The content that writing to `path` would destroy, if there is any.
std::optional<MappedFile> old_content(const fs::path& path) {
  std::error_code ignored;
  if (is_stream(path) || !is_regular_file(path, ignored) || is_empty(path, ignored)) return {};
  return about(path, [&] { return MappedFile(path); });
}

/// Whether `path` holds a matrix of this kind that coverseek wrote, with a row (axis 0) or a column
/// for each line of `ids`.
bool has_rows_for(const fs::path& path, std::string_view ids, OutputKind kind = OutputKind::vectors,
                  std::size_t axis = 0) {
  const auto matrix = old_content(path);
  return matrix && is_npy(matrix->bytes()) && written_as(matrix->bytes()) == kind &&
         std::cmp_equal(Npy::parse(matrix->bytes()).shape[axis], std::ranges::count(ids, '\n'));
}

/// Whether coverseek may have written `ids` at `path`. If the vectors are gone, that is certain
/// only once `write_vectors` has the new ids to compare.
bool may_be_own_ids(const fs::path& path, std::string_view ids) {
  if (!path.native().ends_with(ids_suffix) || !ids.ends_with('\n')) return false;
  const std::string stem = path.native().substr(0, path.native().size() - ids_suffix.size());
  return has_rows_for(stem + ".npy", ids) || has_rows_for(stem, ids) ||
         std::ranges::is_sorted(split(ids.substr(0, ids.size() - 1), '\n'));
}

void check_content(const fs::path& path, OutputKind kind, Bytes content) {
  const std::optional<OutputKind> found = written_as(content);
  if (found == kind) return;
  if (found) refuse(path, fmt::format("holds {}, not {}", describe(*found), describe(kind)));
  if (kind == OutputKind::ids && may_be_own_ids(path, text_in(content))) return;
  const FileKind named = file_kind(link_target(path).native());
  if (named != FileKind::other && named != FileKind::npy) refuse(path, "is a track's file");
  refuse(path, fmt::format("is not {} that coverseek wrote", describe(kind)));
}

/// No file belongs beside /dev/null or /dev/stdout.
bool has_room_for_ids(const fs::path& path) {
  std::error_code ignored;
  return !is_character_file(path, ignored) && !named_descriptor(path);
}

struct IdList {
  fs::path path;
  std::string_view text;
};

/// Writes a matrix, and beside it a list for each of its first axes.
void write_with_lists(const fs::path& path, OutputKind kind, const std::vector<IdList>& lists,
                      const std::function<void(const Writer&)>& produce) {
  check_output(path, kind);
  if (!has_room_for_ids(path)) return replace_file(path, produce);
  for (std::size_t axis = 0; axis < lists.size(); ++axis) {
    check_writable(lists[axis].path);
    const auto old = old_content(lists[axis].path);
    if (!old) continue;
    const std::string_view old_ids = text_in(old->bytes());
    if (old_ids != lists[axis].text && !has_rows_for(path, old_ids, kind, axis)) {
      refuse(lists[axis].path,
             fmt::format("is not a list of ids that coverseek wrote with these {}",
                         kind == OutputKind::vectors ? "vectors" : "distances"));
    }
  }
  // The lists are replaced once the matrix's draft is written, so a failure there keeps all.
  replace_file(path, [&](const Writer& write) {
    produce(write);
    for (const IdList& list : lists)
      replace_file(list.path, [&](const Writer& write_ids) { write_ids(bytes_of(list.text)); });
  });
}

}  // namespace

void check_output(const fs::path& path, OutputKind kind) {
  if (is_in_catalog(fs::absolute(path).lexically_normal()) || is_in_catalog(link_target(path))) {
    fail<UsageError>("{}: is part of a catalog, so it cannot be the output", path.string());
  }
  check_writable(path);
  if (const auto old = old_content(path)) check_content(path, kind, old->bytes());
  if (kind == OutputKind::vectors && has_room_for_ids(path)) {
    check_output(ids_file_of(path), OutputKind::ids);
  }
}

void write_output(const fs::path& path, OutputKind kind,
                  const std::function<void(const Writer&)>& produce) {
  check_output(path, kind);
  replace_file(path, produce);
}

fs::path ids_file_of(fs::path vectors) {
  if (vectors.extension() == ".npy") vectors.replace_extension();
  return vectors += ids_suffix;
}

void write_vectors(const fs::path& path, std::string_view ids,
                   const std::function<void(const Writer&)>& produce) {
  write_with_lists(path, OutputKind::vectors, {{ids_file_of(path), ids}}, produce);
}

std::array<fs::path, 2> axis_files_of(fs::path distances) {
  if (distances.extension() == ".npy") distances.replace_extension();
  return {distances.native() + ".queries.txt", distances.native() + ".references.txt"};
}

void write_distances_npy(const fs::path& path, const std::array<std::string, 2>& lists,
                         const std::function<void(const Writer&)>& produce) {
  const auto [rows, columns] = axis_files_of(path);
  write_with_lists(path, OutputKind::distances, {{rows, lists[0]}, {columns, lists[1]}}, produce);
}

}  // namespace coverseek
