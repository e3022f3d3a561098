#pragma once

#include <future>
#include <optional>
#include <span>

#include "arguments.hpp"
#include "coverseek/coverseek.hpp"

namespace coverseek::program {

ExitStatus run_add(const Arguments& arguments, const Runtime& runtime);
ExitStatus run_remove(const Arguments& arguments, const Runtime& runtime);
ExitStatus run_merge(const Arguments& arguments, const Runtime& runtime);
ExitStatus run_info(const Arguments& arguments, const Runtime& runtime);
ExitStatus run_list(const Arguments& arguments, const Runtime& runtime);
ExitStatus run_chroma(const Arguments& arguments, const Runtime& runtime);
ExitStatus run_synth(const Arguments& arguments, const Runtime& runtime);
ExitStatus run_train(const Arguments& arguments, const Runtime& runtime);
ExitStatus run_embed(const Arguments& arguments, const Runtime& runtime);
ExitStatus run_search(const Arguments& arguments, const Runtime& runtime);
ExitStatus run_scan(const Arguments& arguments, const Runtime& runtime);
ExitStatus run_group(const Arguments& arguments, const Runtime& runtime);
ExitStatus run_compare(const Arguments& arguments, const Runtime& runtime);
ExitStatus run_eval(const Arguments& arguments, const Runtime& runtime);
ExitStatus run_papers(const Arguments& arguments, const Runtime& runtime);
ExitStatus run_bench(const Arguments& arguments, const Runtime& runtime);
ExitStatus run_demo(const Arguments& arguments, const Runtime& runtime);
ExitStatus run_doctor(const Arguments& arguments, const Runtime& runtime);

/// Throws if the inputs are all missing and there is no catalog yet, so that none is made.
void check_inputs_exist(const Arguments& arguments);
void print_skipped(std::span<const Skipped> inputs);

/// The list of `--only`.
std::optional<Names> only_list(const Arguments& arguments, const Runtime& runtime);

/// What a `--model` names, or the default one, with `--metric` and `--rerank`.
System chosen_system(const std::optional<std::string>& text, const Arguments& arguments,
                     const Catalog& catalog);

/// Throws before the work if `path` cannot be written, or would overwrite one of `inputs`.
void check_output(const std::string& path, OutputKind kind, const std::vector<std::string>& inputs);
/// The second of those checks alone.
void check_not_an_input(const std::string& path, const std::vector<std::string>& inputs);
/// `check_output` for each file that a search, a scan, a grouping or an evaluation is to write. No
/// two of them may be the same.
void check_results(const Arguments& arguments);

/// `device` is the one that has just trained it, if any.
void print_model(const Model& model, const std::string& path, Format format,
                 const std::string& device = "");
/// Adds what every score must be read with.
Record with_context(Record record, const Contender& contender, const Coverage& coverage);
void print_evaluations(std::span<const Contender> contenders,
                       std::span<const Evaluation> evaluations, Format format);
void print_triplets(std::span<const Contender> contenders,
                    std::span<const TripletEvaluation> results, Format format);

/// Prints search results as they come. Another thread formats and writes each batch, while the
/// search goes on to the next.
class AnswerPrinter {
 public:
  /// It formats on at most `threads` threads.
  AnswerPrinter(const System& system, Format format, std::size_t threads = 1);

  void operator()(std::vector<Answer> answers);
  /// Waits until all is printed.
  ExitStatus finish();

 private:
  void write(std::span<Answer> answers);

  const System& system_;
  Format format_;
  std::size_t threads_;
  bool started_ = false;
  ExitStatus status_ = done;
  std::future<void> writing_;
};

}  // namespace coverseek::program
