#include <fmt/format.h>

#include "commands.hpp"
#include "coverseek/files.hpp"

namespace coverseek::program {
namespace {

/// Shows each step with the commands that would do it. For programs, only the scores are printed.
class Demo {
 public:
  Demo(Format format, const Runtime& runtime) : format_(format), runtime_(runtime) {}

  void search_audio() const {
    step("Write 30 generated recordings, several of each song, and add them.", "add lib music");
    const Paths files =
        synthesize_audio(folder_.path() / "music", {.tracks = 30, .seed = 3}, runtime_);
    const Catalog library = Catalog::open_or_create(folder_.path() / "lib");
    const AddReport report = add_files(library, {folder_.path() / "music"}, {}, runtime_);
    if (!report.skipped.empty()) return runtime_.notice(report.skipped[0].reason);
    print(fmt::format("Added {}.\n", counted(report.added, "track")));

    step("Find the other versions of one.", fmt::format("search lib '{}' -k 5", shown(files[0])));
    const System system = System::choose(library);
    AnswerPrinter printer(system, format_);
    Searcher(library, system, {}, runtime_).search_files({files[0]}, 5, [&](Answer answer) {
      answer.query = shown(answer.query);
      for (Match& match : answer.matches) match.id = shown(match.id);
      printer({std::move(answer)});
      printer.finish();
    });
  }

  void train_and_score() const {
    step("Generate the chroma of many more: some songs to learn from, and others to test on.",
         "synth known --tracks 1500 --seed 1 --cliques-out known.csv\n"
         "$ coverseek synth unseen --tracks 1000 --seed 2 --cliques-out unseen.csv");
    const Catalog known = Catalog::open_or_create(folder_.path() / "known");
    const Catalog unseen = Catalog::open_or_create(folder_.path() / "unseen");
    const Cliques known_cliques = synthesize(known, {.tracks = 1500, .seed = 1}, runtime_).cliques;
    const Cliques cliques = synthesize(unseen, {.tracks = 1000, .seed = 2}, runtime_).cliques;

    step(
        "Learn a projection that brings covers together, and score it beside the baseline and the "
        "default.",
        "train known --method ftm-lda --cliques known.csv -o model\n"
        "$ coverseek eval unseen --cliques unseen.csv --model ftm --model model --model "
        "seek,rerank=20");
    const Contender systems[] = {
        Model(Recipe::parse("ftm")),
        train(known, Recipe::parse("ftm-lda"), {.cliques = known_cliques}, runtime_),
        Model(Recipe::parse("seek,rerank=20"))};
    print_evaluations(systems, evaluate(unseen, systems, cliques, {}, runtime_), format_);
  }

 private:
  void step(std::string_view what, std::string_view command) const {
    if (format_ == Format::table) print(fmt::format("\n# {}\n$ coverseek {}\n", what, command));
    flush_output();
  }

  [[nodiscard]] std::string shown(const std::filesystem::path& path) const {
    return path.lexically_relative(folder_.path());
  }

  Format format_;
  const Runtime& runtime_;
  TemporaryFolder folder_;
};

}  // namespace

ExitStatus run_demo(const Arguments& arguments, const Runtime& runtime) {
  const bool narrated = arguments.format == Format::table;
  const Demo demo(arguments.format, runtime);
  if (narrated) demo.search_audio();
  demo.train_and_score();
  if (narrated) print("\nThese songs are generated, so the scores say nothing about real music.\n");
  return done;
}

}  // namespace coverseek::program
