#include <fmt/format.h>
#include <strings.h>

#include "alignment_text.hpp"
#include "commands.hpp"

namespace coverseek::program {
namespace {

std::string comparison_text(const Alignment& alignment, const std::vector<std::string>& names) {
  std::string summary =
      fmt::format("{} {}\n", verdict_text(alignment.verdict), alignment_text(alignment));
  if (alignment.a.end_beat == 0) return summary;
  Table table("llp");
  table.add({"A", stretch_text(alignment.a), names[0]});
  table.add({"B", stretch_text(alignment.b), names[1]});
  return summary + table.text();
}

}  // namespace

ExitStatus run_compare(const Arguments& arguments, const Runtime& runtime) {
  if (arguments.output) check_output(*arguments.output, OutputKind::plot, arguments.pair);
  const auto extension = std::filesystem::path(arguments.output.value_or("")).extension();
  if (!extension.empty() && strcasecmp(extension.c_str(), ".svg") != 0)
    throw UsageError(
        fmt::format("--plot draws SVG, so its file cannot end in {}", extension.string()));
  const Names& names = arguments.pair;
  const std::vector<Track> tracks =
      arguments.catalog.empty()
          ? read_tracks({names.begin(), names.end()}, parse_feature(arguments.feature), runtime)
          : tracks_named(Catalog::open(arguments.catalog), names, runtime);
  const Track& a = tracks[0];
  const Track& b = tracks[1];
  const Comparison comparison = compare(a, b, runtime);
  if (arguments.output) plot(a, b, comparison, *arguments.output);
  Record record = alignment_record(comparison.alignment);
  record["device"] = runtime.device();
  print_result(record, comparison_text(comparison.alignment, names), arguments.format);
  return done;
}

}  // namespace coverseek::program
