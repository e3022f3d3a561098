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

/// Whether `path` holds vectors that coverseek wrote, with a row for each line of `ids`.
bool has_rows_for(const fs::path& path, std::string_view ids) {
  const auto vectors = old_content(path);
  return vectors && written_as(vectors->bytes()) == OutputKind::vectors &&
         std::cmp_equal(Npy::parse(vectors->bytes()).shape[0], std::ranges::count(ids, '\n'));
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
  check_output(path, OutputKind::vectors);
  if (!has_room_for_ids(path)) return replace_file(path, produce);
  const fs::path ids_path = ids_file_of(path);
  if (const auto old = old_content(ids_path)) {
    const std::string_view old_ids = text_in(old->bytes());
    if (old_ids != ids && !has_rows_for(path, old_ids)) {
      refuse(ids_path, "is not a list of ids that coverseek wrote with these vectors");
    }
  }
  // The list is replaced once the vectors' draft is written, so a failure in either keeps both.
  replace_file(path, [&](const Writer& write) {
    produce(write);
    replace_file(ids_path, [&](const Writer& write_ids) { write_ids(bytes_of(ids)); });
  });
}

}  // namespace coverseek
