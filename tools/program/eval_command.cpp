#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "coverseek/report.hpp"

namespace coverseek::program {
namespace {

bool has_list_of_covers(const Arguments& arguments) {
  return arguments.cliques || arguments.cliques_from_folders || arguments.triplets;
}

[[noreturn]] void fail_without_covers() {
  throw UsageError(
      "eval needs --cliques, --cliques-from-folders or --triplets; or else --queries and "
      "--references of one length and with no track twice, whose lines are covers of each other");
}

void check_eval_usage(const Arguments& arguments) {
  const auto matrices = std::ranges::count_if(arguments.scored, &Arguments::Scored::is_matrix);
  const bool has_models = matrices == 0 || matrices < std::ssize(arguments.scored);
  if (has_models && arguments.catalog.empty())
    throw UsageError("eval needs a CATALOG, unless it scores nothing but --distances");
  if (!has_models && (arguments.metric || arguments.rerank))
    throw UsageError("--metric and --rerank are settings of a --model, not of --distances");
  const bool may_pair = arguments.queries && arguments.references;
  if (!has_list_of_covers(arguments) && !may_pair && !arguments.distances_out)
    fail_without_covers();
  if (arguments.distances_out && arguments.scored.size() > 1)
    throw UsageError("--distances-out takes one model at a time");
}

std::vector<Contender> chosen_contenders(const Arguments& arguments,
                                         const std::optional<Catalog>& catalog,
                                         const MatrixNames& names, const Runtime& runtime) {
  std::vector<Contender> contenders;
  for (const auto& [text, is_matrix] : arguments.scored) {
    if (is_matrix) {
      const Distances matrix = Distances::read(text, names, runtime);
      contenders.emplace_back(arguments.similarities ? matrix.as_similarities() : matrix);
    } else if (catalog) {
      contenders.emplace_back(chosen_system(text, arguments, *catalog));
    }
  }
  if (contenders.empty() && catalog)
    contenders.emplace_back(chosen_system({}, arguments, *catalog));
  return contenders;
}

/// Empty if the arguments do not say which tracks are covers.
Cliques chosen_cliques(const Arguments& arguments, const std::optional<Catalog>& catalog,
                       const Contender& first, const EvalOptions& options, const ListReader& lists,
                       const Runtime& runtime) {
  if (arguments.cliques) return lists.cliques(*arguments.cliques);
  if (arguments.cliques_from_folders) {
    if (catalog) return catalog->folder_cliques();
    Names paths = first.distances()->queries();
    std::ranges::copy(first.distances()->references(), std::back_inserter(paths));
    return folder_cliques(paths);
  }
  if (!options.queries || !options.references) return {};
  Cliques pairs = paired_cliques(*options.queries, *options.references);
  if (!pairs.empty()) {
    runtime.notice(
        "there is no list of covers, so each line of --queries is taken for a cover of that line "
        "of --references");
  }
  return pairs;
}

}  // namespace

ExitStatus run_eval(const Arguments& arguments, const Runtime& runtime) {
  check_eval_usage(arguments);
  std::optional<Catalog> catalog;
  if (!arguments.catalog.empty()) catalog = Catalog::open(arguments.catalog);
  check_results(arguments);

  ListReader lists = list_reader(catalog, {}, runtime);
  const auto read = [&](const std::optional<std::string>& path, auto as) {
    return path ? std::optional((lists.*as)(*path)) : std::nullopt;
  };
  // If --queries and --references name a matrix's rows and columns, every line of them counts.
  // Otherwise they choose among the tracks, so they are read once the tracks' names are known.
  MatrixNames names{.ids = read(arguments.ids_file, &ListReader::ids)};
  const bool name_axes = std::ranges::any_of(arguments.scored, [&](const auto& scored) {
    return scored.is_matrix && Distances::needs_lists(scored.text, names.ids);
  });
  if (name_axes) {
    names.queries = read(arguments.queries, &ListReader::ids);
    names.references = read(arguments.references, &ListReader::ids);
  }
  const std::vector<Contender> contenders = chosen_contenders(arguments, catalog, names, runtime);
  lists = list_reader(catalog, contenders, runtime);

  EvalOptions options{
      .only = read(arguments.only, &ListReader::names),
      .queries = name_axes ? names.queries : read(arguments.queries, &ListReader::names),
      .references = name_axes ? names.references : read(arguments.references, &ListReader::names),
      .distances_out = arguments.distances_out};
  if (!arguments.report) options.explained = 0;
  if (arguments.duplicates) options.duplicates = lists.cliques(*arguments.duplicates);
  if (arguments.triplets) {
    const std::vector<Triplet> triplets = read_triplets(*arguments.triplets, runtime);
    print_triplets(contenders, evaluate(catalog, contenders, triplets, options, runtime),
                   arguments.format);
    return done;
  }

  const Cliques cliques =
      chosen_cliques(arguments, catalog, contenders[0], options, lists, runtime);
  if (cliques.empty()) {
    if (!arguments.distances_out || arguments.report || arguments.per_query) fail_without_covers();
    write_distances(catalog, contenders[0], *arguments.distances_out, options, runtime);
    print_result({{"model", contenders[0].name()}, {"output", *arguments.distances_out}},
                 printable_text(fmt::format("Wrote the distances of {} to {}.",
                                            contenders[0].name(), *arguments.distances_out)) +
                     '\n',
                 arguments.format);
    return done;
  }
  const std::vector<Evaluation> evaluations =
      evaluate(catalog, contenders, cliques, options, runtime);
  print_evaluations(contenders, evaluations, arguments.format);
  flush_output();
  if (arguments.per_query) write_per_query(contenders, evaluations, *arguments.per_query);
  if (arguments.report) write_report(catalog, contenders, evaluations, *arguments.report, runtime);
  return done;
}

}  // namespace coverseek::program
