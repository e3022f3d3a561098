#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "commands.hpp"

namespace coverseek::program {

System chosen_system(const std::optional<std::string>& text, const Arguments& arguments,
                     const Catalog& catalog) {
  if (text == "") throw UsageError("--model is empty");
  return System::choose(catalog, text.value_or(""))
      .with(Overrides::parse(arguments.metric, arguments.rerank));
}

void print_model(const Model& model, const std::string& path, Format format,
                 const std::string& device) {
  const auto& [tracks, cliques, seed, front_ends] = model.provenance();
  Table table("ll");
  table.add({"model", fmt::format("{} ({})", path, model.hash())});
  table.add({"recipe", model.recipe().name()});
  table.add({"vectors", fmt::format("{}, {} distance", counted(model.dimensions(), "dimension"),
                                    to_string(model.recipe().metric))});
  if (tracks > 0) {
    table.add(
        {"trained on",
         fmt::format("{} ({}), {}, seed {}", counted(tracks, "track"), fmt::join(front_ends, ", "),
                     cliques > 0 ? counted(cliques, "clique") : "no labels", seed)});
  }
  Record record({{"model", path},
                 {"hash", model.hash()},
                 {"method", model.recipe().method},
                 {"recipe", model.recipe().full_text()},
                 {"dimensions", model.dimensions()},
                 {"metric", to_string(model.recipe().metric)},
                 {"tracks", tracks},
                 {"cliques", cliques},
                 {"seed", seed},
                 {"front_ends", front_ends}});
  if (!device.empty()) table.add({"device", record["device"] = device});
  print_result(record, table.text(), format);
}

ExitStatus run_train(const Arguments& arguments, const Runtime& runtime) {
  Recipe recipe = Recipe::parse(arguments.method);
  if (arguments.metric) recipe.metric = parse_metric(*arguments.metric);
  const std::string path = arguments.output.value_or("");
  std::vector<std::string> lists = arguments.exclude;
  lists.insert(lists.end(), {arguments.cliques.value_or(""), arguments.only.value_or("")});
  check_output(path, OutputKind::model, lists);

  const Catalog catalog = Catalog::open(arguments.catalog);
  const ListReader reader = list_reader(catalog, {}, runtime);
  TrainOptions options{.only = only_list(arguments, runtime), .seed = arguments.seed};
  if (arguments.cliques) options.cliques = reader.cliques(*arguments.cliques);
  for (const std::string& list : arguments.exclude) {
    std::ranges::move(reader.names(list), std::back_inserter(options.exclude));
  }
  const Model model = train(catalog, recipe, options, runtime);
  model.save(path);
  print_model(model, path, arguments.format, runtime.device());
  return done;
}

ExitStatus run_embed(const Arguments& arguments, const Runtime& runtime) {
  const Catalog catalog = Catalog::open(arguments.catalog);
  const System system = chosen_system(arguments.model, arguments, catalog);
  if (arguments.output) {
    const std::vector<std::string> inputs{system.name(), arguments.only.value_or("")};
    check_output(*arguments.output, OutputKind::vectors, inputs);
    check_not_an_input(ids_file_of(*arguments.output), inputs);
  }
  const EmbedReport report =
      embed(catalog, system, {only_list(arguments, runtime), arguments.output}, runtime);

  std::string text =
      fmt::format("Embedded {} with {} on the {}", counted(report.embedded, "track"),
                  printable_text(system.name()), report.device == "cpu" ? "CPU" : "GPU");
  if (report.cached > 0)
    text += fmt::format("; {} already had a vector", fmt::group_digits(report.cached));
  if (report.prepared > 0)
    text += fmt::format("; prepared {} for alignment", fmt::group_digits(report.prepared));
  if (report.dropped > 0) {
    text +=
        fmt::format("; left out {} {}", counted(report.dropped, "track"),
                    system.is_imported() ? "with no vector"
                    : system.model().recipe().least_beats() == 1
                        ? "with no chroma"
                        : fmt::format("of under {} beats", system.model().recipe().least_beats()));
  }
  print_result({{"embedded", report.embedded},
                {"cached", report.cached},
                {"dropped", report.dropped},
                {"model", system.name()},
                {"metric", to_string(system.settings().metric)},
                {"dimensions", system.dimensions()},
                {"device", report.device},
                {"prepared", report.prepared}},
               text + ".\n", arguments.format);
  return done;
}

}  // namespace coverseek::program
