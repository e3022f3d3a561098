// Refuses a command's output files before its work starts.

#include <fmt/format.h>

#include <set>

#include "commands.hpp"

namespace coverseek::program {
namespace {

/// The files that a search, a scan, a grouping or an evaluation is given to read.
std::vector<std::string> files_read(const Arguments& arguments) {
  std::vector<std::string> files = arguments.inputs;
  for (const Arguments::Scored& scored : arguments.scored) files.push_back(scored.text);
  for (const auto& file :
       {arguments.model, arguments.cliques, arguments.duplicates, arguments.only, arguments.queries,
        arguments.references, arguments.ids_file, arguments.vectors})
    files.push_back(file.value_or(""));
  return files;
}

/// The same for every path that leads to one file, whether or not that exists yet.
std::string resolved(const std::string& path) {
  std::error_code error;  // as for a pipe
  const auto whole = weakly_canonical(std::filesystem::absolute(path), error);
  return error ? path : whole.string();
}

}  // namespace

void check_not_an_input(const std::string& path, const std::vector<std::string>& inputs) {
  std::error_code ignored;
  for (const std::string& input : inputs) {
    if (std::filesystem::equivalent(path, input, ignored))
      throw UsageError(fmt::format("{}: is an input, so it cannot be the output", path));
  }
}

void check_output(const std::string& path, OutputKind kind,
                  const std::vector<std::string>& inputs) {
  check_not_an_input(path, inputs);
  coverseek::check_output(path, kind);
}

void check_results(const Arguments& arguments) {
  std::set<std::string> files;
  for (const auto& [path, kind] : {std::pair{arguments.report, OutputKind::report},
                                   {arguments.output, OutputKind::cliques},
                                   {arguments.per_query, OutputKind::per_query},
                                   {arguments.distances_out, OutputKind::distances}}) {
    if (!path) continue;
    check_output(*path, kind, files_read(arguments));
    if (!files.insert(resolved(*path)).second)
      throw UsageError(fmt::format("{}: is named for two outputs", *path));
  }
}

}  // namespace coverseek::program
