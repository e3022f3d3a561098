#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "status_line.hpp"

namespace coverseek::program {
namespace {

bool is_missing(const std::filesystem::path& path) {
  std::error_code error;
  return !std::filesystem::exists(path, error) && !error;
}

ExitStatus fill_and_print(const Arguments& arguments,
                          const std::function<AddReport(const Catalog&)>& job) {
  AddReport report;
  const Catalog catalog =
      Catalog::fill(arguments.catalog, [&](const Catalog& opened) { report = job(opened); });
  const Format format = arguments.format;
  Record skipped = Record::array();
  for (const auto& [input, reason] : report.skipped)
    skipped.push_back({{"input", input}, {"reason", reason}});
  if (format != Format::json) print_skipped(report.skipped);
  const auto part = [](std::size_t count, auto before, auto after) {
    return count == 0 ? "" : fmt::format("{}{} {}", before, fmt::group_digits(count), after);
  };
  print_result(
      {{"added", report.added},
       {"updated", report.updated},
       {"unchanged", report.unchanged},
       {"moved", report.moved},
       {"pruned", report.pruned},
       {"skipped", skipped},
       {"tracks", catalog.size()}},
      fmt::format("Added {}{}{}{}{}{}. The catalog has {}.\n", counted(report.added, "track"),
                  part(report.updated, " (", "changed)"), part(report.unchanged, ", ", "unchanged"),
                  part(report.moved, " (", "moved)"), part(report.pruned, ", ", "pruned"),
                  part(report.skipped.size(), ", ", "skipped"), counted(catalog.size(), "track")),
      format);
  return report.skipped.empty() ? done : some_skipped;
}

/// A catalog keeps the vectors of an earlier release's default model, under the same name.
std::string origin_text(const CatalogInfo::Vectors& set) {
  if (set.imported) return "imported";
  const Model current;
  const bool is_outdated = set.name == current.name() && set.hash != current.hash();
  return set.hash + (is_outdated ? ", an earlier default" : "");
}

void print_catalog(const CatalogInfo& info, bool checked, Format format) {
  Table table("ll");
  table.add({"catalog", fmt::format("format {}, {:.1f} MB{}", info.format,
                                    static_cast<double>(info.bytes) / 1e6,
                                    checked ? ", checked and whole" : "")});
  table.add({"tracks", fmt::format("{}, with {}", fmt::group_digits(info.tracks),
                                   counted(info.beats, "beat"))});
  for (const auto& [name, tracks] : info.front_ends) {
    table.add({"chroma", fmt::format("{}: {}", name, counted(tracks, "track"))});
  }
  Record vectors = Record::array();
  for (const auto& set : info.vectors) {
    vectors.push_back({{"model", set.name},
                       {"hash", set.hash},
                       {"imported", set.imported},
                       {"dimensions", set.dimensions},
                       {"tracks", set.tracks}});
    table.add({"vectors",
               fmt::format("{} ({}): {}, {}", set.name, origin_text(set),
                           counted(set.tracks, "track"), counted(set.dimensions, "dimension"))});
  }
  print_result({{"tracks", info.tracks},
                {"beats", info.beats},
                {"bytes", info.bytes},
                {"format", info.format},
                {"checked", checked},
                {"front_ends", info.front_ends},
                {"vectors", vectors}},
               table.text(), format);
}

}  // namespace

void check_inputs_exist(const Arguments& arguments) {
  if (is_missing(arguments.catalog) && std::ranges::all_of(arguments.inputs, is_missing))
    throw Error(fmt::format("{}: there is no such file or folder, so no catalog is made",
                            arguments.inputs[0]));
}

void print_skipped(std::span<const Skipped> inputs) {
  for (const auto& [input, reason] : inputs)
    status_line().message("skipped", fmt::format("{}: {}", input, reason));
}

std::optional<Names> only_list(const Arguments& arguments, const Runtime& runtime) {
  if (!arguments.only) return {};
  return read_names(*arguments.only, runtime);
}

ExitStatus run_add(const Arguments& arguments, const Runtime& runtime) {
  if (arguments.vectors && arguments.ids_file) {
    const Names ids = read_ids(*arguments.ids_file, runtime);
    const std::string name =
        arguments.name.value_or(std::filesystem::path(*arguments.vectors).stem());
    return fill_and_print(arguments, [&](const Catalog& catalog) {
      return import_vector_file(catalog, name, ids, *arguments.vectors, runtime);
    });
  }
  if (arguments.inputs.empty())
    throw UsageError(fmt::format("add needs files or folders after the catalog, '{}', or --vectors",
                                 arguments.catalog));
  const AddOptions options{only_list(arguments, runtime), arguments.prune,
                           parse_feature(arguments.feature)};
  const Paths inputs(arguments.inputs.begin(), arguments.inputs.end());
  check_inputs_exist(arguments);
  return fill_and_print(arguments, [&](const Catalog& catalog) {
    return add_files(catalog, inputs, options, runtime);
  });
}

ExitStatus run_remove(const Arguments& arguments, const Runtime& runtime) {
  if (arguments.inputs.empty() && !arguments.name)
    throw UsageError("remove needs ids after the catalog, or --model");
  const Catalog catalog = Catalog::open(arguments.catalog);
  const std::size_t removed = arguments.name ? remove_vectors(catalog, *arguments.name, runtime)
                                             : remove_tracks(catalog, arguments.inputs, runtime);
  print_result({{"removed", removed}, {"tracks", catalog.size()}},
               fmt::format("Removed {}. The catalog has {}.\n",
                           counted(removed, arguments.name ? "vector" : "track"),
                           counted(catalog.size(), "track")),
               arguments.format);
  return done;
}

ExitStatus run_merge(const Arguments& arguments, const Runtime& runtime) {
  for (const std::string& other : arguments.inputs) Catalog::open(other);  // before any change
  return fill_and_print(arguments, [&](const Catalog& catalog) {
    AddReport total;
    for (const std::string& other : arguments.inputs) {
      const AddReport report = merge(catalog, Catalog::open(other), runtime);
      total.added += report.added;
      total.unchanged += report.unchanged;
      total.skipped.insert(total.skipped.end(), report.skipped.begin(), report.skipped.end());
    }
    return total;
  });
}

ExitStatus run_info(const Arguments& arguments, const Runtime& runtime) {
  if (std::filesystem::is_regular_file(arguments.catalog)) {
    print_model(Model::load(arguments.catalog), arguments.catalog, arguments.format);
    return done;
  }
  const Catalog catalog = Catalog::open(arguments.catalog);
  if (arguments.check) catalog.check(runtime);
  print_catalog(catalog.info(), arguments.check, arguments.format);
  return done;
}

ExitStatus run_chroma(const Arguments& arguments, const Runtime& runtime) {
  const std::string path = arguments.output.value_or("");
  check_output(path, OutputKind::chroma, arguments.inputs);
  const Track track =
      read_tracks({arguments.inputs[0]}, parse_feature(arguments.feature), runtime)[0];
  write_chroma(track.chroma, path);
  print_result(
      {{"id", track.id},
       {"beats", track.chroma.size()},
       {"front_end", track.front_end},
       {"output", path}},
      fmt::format("Wrote {} to {}.\n", counted(track.chroma.size(), "beat"), printable_text(path)),
      arguments.format);
  return done;
}

ExitStatus run_synth(const Arguments& arguments, const Runtime& runtime) {
  if (arguments.output) check_output(*arguments.output, OutputKind::cliques, {});
  return fill_and_print(arguments, [&](const Catalog& catalog) {
    const SynthReport report =
        synthesize(catalog, {arguments.tracks, arguments.covers, arguments.seed}, runtime);
    if (arguments.output) write_cliques(report.cliques, *arguments.output);
    return report.tracks;
  });
}

}  // namespace coverseek::program
