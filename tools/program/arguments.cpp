#include "arguments.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <charconv>

#include "commands.hpp"

namespace coverseek::program {
namespace {

/// CLI11 reads "[a,b]" as a list, but it is a fine name for an album's folder. So such an argument
/// passes through it behind a byte that no real one can hold.
constexpr char shield = '\0';

std::string unshielded(const std::string& text) {
  return text.starts_with(shield) ? text.substr(1) : text;
}

constexpr const char* model_help =
    "A model file, a recipe that needs no training, or imported vectors (default: seek)";

/// Declares one command's options.
class Options {
 public:
  Options(CLI::App& app, Arguments& arguments, Command command, const char* name,
          const char* summary, const char* example)
      : arguments_(arguments), app_(app.add_subcommand(name, summary)) {
    app_->footer(fmt::format("Example:\n  coverseek {} {}", name, example));
    app_->callback([&arguments, command] { arguments.command = command; });
    add_common();
  }

  /// An option or a positional argument that is text; `kind` names it in the help.
  template <class Target>
  CLI::Option* text(const char* name, Target& target, const char* kind, const std::string& help) {
    CLI::Option* option =
        app_->add_option(name, target, help)->type_name(kind)->transform(unshielded);
    return name[0] == '-' ? option->allow_extra_args(false) : option;
  }

  template <class Target>
  CLI::Option* number(const char* name, Target& target, std::uint64_t least, const char* help) {
    const auto read = [&target, name, least](const std::string& text) {
      std::uint64_t value = 0;
      const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
      if (error != std::errc() || *end != '\0' || value < least)
        throw UsageError(fmt::format("{} takes a whole number from {}, not '{}'", name, least,
                                     unshielded(text)));
      target = value;
    };
    return app_->add_option_function<std::string>(name, read, help)->type_name("N");
  }

  CLI::Option* flag(const char* name, bool& target, const char* help) {
    return app_->add_flag(name, target, help);
  }

  void catalog(const char* help = "The catalog's folder") {
    text("CATALOG", arguments_.catalog, "", help)->required();
  }

  CLI::Option* only() {
    return text("--only", arguments_.only, "FILE", "Use only the tracks in this list");
  }

  CLI::Option* feature() {
    return text("--feature", arguments_.feature, "NAME",
                "The chroma of Da-TACOS files: hpcp (default), cens or crema");
  }

  void metric() {
    text("--metric", arguments_.metric, "NAME",
         "euclidean, cosine or manhattan, in place of the model's own");
  }

  void seed() { number("--seed", arguments_.seed, 0, "For the random choices (default: 0)"); }

  void rerank(const char* help =
                  "Align this many of the nearest tracks, or all; 0 for none (default: 20000 for "
                  "seek, else 0)") {
    text("--rerank", arguments_.rerank, "N", help);
  }

  CLI::Option* report(const char* content) {
    return text("--report", arguments_.report, "F.html",
                fmt::format("Also write a page {}", content));
  }

  void model() { text("--model", arguments_.model, "MODEL", model_help); }

  /// An option of eval that may be repeated. Its values keep their order among the other one's.
  CLI::Option* scored(const char* name, const char* kind, bool is_matrix, const char* help) {
    const auto add = [&arguments = arguments_, is_matrix](const std::string& value) {
      arguments.scored.push_back({unshielded(value), is_matrix});
    };
    return app_->add_option_function<std::string>(name, add, help)
        ->type_name(kind)
        ->trigger_on_parse();
  }

 private:
  void add_common() {
    const auto choose_device = [&arguments = arguments_](const std::string& name) {
      arguments.device = parse_device(name);
    };
    const auto format = [&](const char* name, Format value, const char* help) {
      return app_->add_flag_callback(
          name, [&arguments = arguments_, value] { arguments.format = value; }, help);
    };
    CLI::Option* json = format("--json", Format::json, "Print the result as JSON");
    for (CLI::Option* option :
         {json, format("--csv", Format::csv, "Print the result as CSV")->excludes(json),
          flag("-q,--quiet", arguments_.quiet, "Show no progress and no notes"),
          app_->add_option_function<std::string>("--device", choose_device,
                                                 "auto takes a GPU if the job is large")
              ->check(CLI::IsMember({"auto", "cpu", "cuda"}).description(""))
              ->type_name("auto|cpu|cuda"),
          number("--threads", arguments_.threads, 1,
                 "The most threads to use (default: every core)"),
          number("--gpu-memory", arguments_.gpu_megabytes, 1,
                 "The most GPU memory to use, in MiB")}) {
      option->group("Options of every command");
    }
  }

  Arguments& arguments_;
  CLI::App* app_;
};

void declare_catalog_commands(CLI::App& app, Arguments& a) {
  Options add(app, a, run_add, "add", "Add tracks to a catalog", "lib ~/Music");
  add.catalog("The catalog's folder, which is made if it is not there");
  CLI::Option* inputs = add.text(
      "INPUT", a.inputs, "", "Files and folders: audio, MIDI, MSD or Da-TACOS .h5, .npy chroma");
  add.feature();
  CLI::Option* prune =
      add.flag("--prune", a.prune, "Drop the tracks whose files are gone from these folders");
  CLI::Option* vectors = add.text(
      "--vectors", a.vectors, "X.npy",
      "Import another system's embeddings: tracks × dimensions, or tracks × segments × dimensions");
  vectors->excludes(inputs, prune, add.only());
  vectors->needs(add.text("--ids", a.ids_file, "FILE",
                          "The track of each row, a line each; a repeated one gets several vectors")
                     ->needs(vectors));
  add.text("--name", a.name, "NAME", "What --model will call them (default: the file's name)")
      ->needs(vectors);

  Options remove(app, a, run_remove, "remove", "Remove tracks, or one model's vectors",
                 "msd TRAAAAW128F429D538");
  remove.catalog();
  CLI::Option* names =
      remove.text("ID", a.inputs, "", "Ids, unique tails of the tracks' paths, or folders");
  remove.text("--model", a.name, "MODEL", "Remove this model's vectors instead")->excludes(names);

  Options merge(app, a, run_merge, "merge", "Copy other catalogs into one", "msd part-*");
  merge.catalog("The catalog's folder, which is made if it is not there");
  merge.text("OTHER", a.inputs, "", "The catalogs to copy")->required();

  Options info(app, a, run_info, "info", "Describe a catalog or a model", "msd --check");
  info.catalog("A catalog's folder, or a model file");
  info.flag("--check", a.check, "Read everything, and verify the checksums");

  Options list(app, a, run_list, "list", "Show a catalog's tracks", "lib yesterday");
  list.catalog();
  list.text("TEXT", a.text, "", "Only those whose id, title or artist holds this, in any case");
  list.only();

  Options chroma(app, a, run_chroma, "chroma", "Write one file's beat chroma",
                 "song.mp3 -o chroma.npy");
  chroma.text("INPUT", a.inputs, "", "A file of one track")
      ->required()
      ->expected(1)
      ->allow_extra_args(false);
  chroma.feature();
  chroma.text("-o,--output", a.output, "X.npy", "Beats × 12, as float32")->required();
}

void declare_model_commands(CLI::App& app, Arguments& a) {
  Options train(app, a, run_train, "train", "Fit a model to a catalog's tracks",
                "msd --method klda,atoms=1024 --cliques shs_dataset_train.txt -o klda.safetensors");
  train.catalog();
  train
      .text("--method", a.method, "RECIPE",
            fmt::format("{}; then any ,SETTING=VALUE of docs/method.md",
                        fmt::join(Recipe::methods(), ", ")))
      ->required();
  train.text("--cliques", a.cliques, "FILE", "A list of covers; the model is fitted on its tracks");
  train.text("--exclude", a.exclude, "FILE", "Never look at this list's tracks (may be repeated)");
  train.only();
  train.metric();
  train.seed();
  train.text("-o,--output", a.output, "MODEL", "The model file to write")->required();

  Options embed(app, a, run_embed, "embed", "Compute the vectors that a catalog lacks",
                "msd --model klda.safetensors -o vectors.npy");
  embed.catalog();
  embed.model();
  embed.metric();
  embed.only();
  embed.text("-o,--output", a.output, "X.npy",
             "Also write the vectors, and their ids to X.ids.txt");

  Options search(app, a, run_search, "search", "Find other versions of each query",
                 "lib song.mp3 -k 20");
  search.catalog();
  search.text("QUERY", a.inputs, "", "Files, and folders of files");
  search.text("--id", a.ids, "ID", "A track of the catalog as a query (may be repeated)");
  search.text("--queries", a.queries, "FILE", "A list of queries: tracks of the catalog, or files");
  search.flag("--all", a.all, "Make every track a query");
  CLI::Option* vectors = search.text("--vectors", a.vectors, "Q.npy",
                                     "Queries as vectors: a row each, or a matrix of segments");
  search.number("-k", a.k, 1, "Matches for each query (default: 10)");
  search.flag("--covers-only", a.covers_only, "Show only the likely covers and copies")
      ->excludes(vectors);
  search.model();
  search.metric();
  search.rerank();
  search.only();
  search.report("that shows each match, and plays both tracks from there");

  Options scan(app, a, run_scan, "scan", "Tell what plays when in a concert, a mix or a broadcast",
               "lib concert.mp3 --report concert.html");
  scan.catalog();
  scan.text("RECORDING", a.inputs, "", "Files, and folders of files")->required();
  scan.model();
  scan.rerank("How deep to look, as for search, or all (default: 20000)");
  scan.only();
  scan.report("with the timeline, which plays each performance and its track");

  Options group(app, a, run_group, "group", "Find a catalog's works, and the copies in each",
                "lib --cliques-out works.csv --report works.html");
  group.catalog();
  group.text("--cliques-out", a.output, "F.csv",
             "Also write the works as a list for eval and train");
  group.text("--model", a.model, "MODEL", "A network (default: seek)");
  group.rerank(
      "Align each track with about this many others, or all (default: enough for ten million "
      "pairs, and at least 200)");
  group.only();
  group.report("that shows and plays each work's tracks and what joins them");

  Options compare(app, a, run_compare, "compare", "Tell whether two recordings are the same song",
                  "original.mp3 cover.mp3 --plot match.svg");
  compare.text("A", a.pair[0], "", "A recording, or a file of its features")->required();
  compare.text("B", a.pair[1], "", "Another")->required();
  compare.text("--plot", a.output, "F.svg", "Draw their chroma, their similarity and the path");
  compare.text("--catalog", a.catalog, "CATALOG", "A and B may also name tracks of this catalog")
      ->excludes(compare.feature());

  Options eval(app, a, run_eval, "eval",
               "Score models, or other systems' distances, on a list of covers",
               "msd --cliques shs_dataset_test.txt --model ftm --model klda.safetensors");
  eval.text("CATALOG", a.catalog, "", "The catalog's folder; --distances needs none");
  CLI::Option* cliques = eval.text("--cliques", a.cliques, "FILE", "A list of covers");
  CLI::Option* folders =
      eval.flag("--cliques-from-folders", a.cliques_from_folders, "A track's folder is its work")
          ->excludes(cliques);
  CLI::Option* triplets =
      eval.text("--triplets", a.triplets, "FILE", "A list of query, cover and other track")
          ->excludes(cliques, folders);
  eval.text("--ignore-duplicates", a.duplicates, "FILE",
            "Leave a query's duplicates out of its ranking")
      ->excludes(triplets);
  eval.text("--queries", a.queries, "FILE", "Score only these tracks as queries")
      ->excludes(triplets);
  eval.text("--references", a.references, "FILE",
            "Rank only these tracks; with no list of covers, line i covers query i")
      ->excludes(triplets);
  eval.scored("--model", "MODEL", false, model_help);
  CLI::Option* distances =
      eval.scored("--distances", "X.npy", true,
                  "Another system's matrix, as .npy or in MIREX's format; smaller is nearer");
  eval.text("--ids", a.ids_file, "FILE",
            "The tracks of a square matrix; else --queries and --references name them")
      ->needs(distances);
  eval.flag("--similarities", a.similarities, "In the matrices, larger is nearer")
      ->needs(distances);
  eval.metric();
  eval.rerank();
  eval.report("with the scores, charts and worst queries")->excludes(triplets);
  eval.text("--per-query", a.per_query, "F.csv", "Also write each query's scores and ranks")
      ->excludes(triplets);
  eval.text("--distances-out", a.distances_out, "FILE",
            "Also write the model's matrix, in MIREX's format or as .npy")
      ->excludes(triplets);
  eval.only();

  Options papers(app, a, run_papers, "papers", "Rerun the tables of the two papers",
                 "msd /data/MillionSong --train shs_dataset_train.txt --test shs_dataset_test.txt");
  papers.catalog("The catalog's folder, which is made if it is not there");
  papers.text("INPUT", a.inputs, "", "The Million Song Dataset, unless the catalog has it");
  papers.text("--train", a.train_list, "FILE", "The SecondHandSongs training list")->required();
  papers.text("--test", a.test_list, "FILE", "The SecondHandSongs test list")->required();
  papers.text("--triplets", a.triplets, "FILE", "The list of 500 triplets, to score those too");
  papers.seed();
}

void declare_trial_commands(CLI::App& app, Arguments& a) {
  Options synth(app, a, run_synth, "synth", "Add generated tracks with covers, for trials",
                "trial --tracks 100000 --cliques-out trial.csv");
  synth.catalog("The catalog's folder, which is made if it is not there");
  synth.number("--tracks", a.tracks, 1, "How many")->required();
  synth.number("--covers", a.covers, 0,
               "How many of them are in cliques (default: all, up to 18196)");
  synth.text("--cliques-out", a.output, "FILE", "Write the cliques here, as CSV");
  synth.number("--seed", a.seed, 0, "Different seeds give different songs and ids (default: 0)");

  Options bench(app, a, run_bench, "bench", "Time each stage on every device", "--tracks 10000");
  bench.number("--tracks", a.tracks, 1,
               "Tracks to embed; 100 times as many vectors are searched (default: 2000)");

  const Options demo(app, a, run_demo, "demo", "Run the whole job on generated songs", "");
  const Options doctor(app, a, run_doctor, "doctor",
                       "Show the devices and kernels in use, and test them", "");
}

}  // namespace

Arguments parse_arguments(int count, const char* const* values) {
  Arguments arguments;
  CLI::App app("Finds other versions of a song in a catalog of tracks.", "coverseek");
  app.set_version_flag("--version", fmt::format("coverseek {}", version()));
  app.footer(
      "Start with `coverseek demo`. Each command has its own --help.\n"
      "Exit status: 0 done, 1 failed, 2 wrong usage, 3 done but some inputs were skipped.");
  app.require_subcommand(0, 1);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  declare_catalog_commands(app, arguments);
  declare_model_commands(app, arguments);
  declare_trial_commands(app, arguments);

  std::vector<std::string> reversed;
  for (int i = count - 1; i > 0; --i)
    reversed.push_back(std::string(values[i][0] == '[' ? 1 : 0, shield) + values[i]);
  if (count > 1 && reversed.back() == "help") {  // as many programs take it
    reversed.pop_back();
    reversed.insert(reversed.begin(), "--help");
  }
  try {
    app.parse(reversed);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return {};
  } catch (const CLI::ParseError& error) {
    const auto given = app.get_subcommands();
    if (given.empty())
      throw UsageError(fmt::format("'{}' is not a command; see `coverseek --help`", values[1]));
    throw UsageError(
        fmt::format("{}; see `coverseek {} --help`", error.what(), given[0]->get_name()));
  }
  if (arguments.command == nullptr) {
    fmt::print(stderr, "{}", app.help());
    throw UsageError("name a command");
  }
  return arguments;
}

}  // namespace coverseek::program
