#pragma once

#include <optional>
#include <span>

#include "arguments.hpp"
#include "coverseek/coverseek.hpp"

namespace coverseek::program {

ExitStatus run_add(const Arguments& arguments, const Runtime& runtime);
ExitStatus run_remove(const Arguments& arguments, const Runtime& runtime);
ExitStatus run_merge(const Arguments& arguments, const Runtime& runtime);
ExitStatus run_info(const Arguments& arguments, const Runtime& runtime);
ExitStatus run_chroma(const Arguments& arguments, const Runtime& runtime);
ExitStatus run_synth(const Arguments& arguments, const Runtime& runtime);
ExitStatus run_train(const Arguments& arguments, const Runtime& runtime);
ExitStatus run_embed(const Arguments& arguments, const Runtime& runtime);
ExitStatus run_search(const Arguments& arguments, const Runtime& runtime);
ExitStatus run_compare(const Arguments& arguments, const Runtime& runtime);
ExitStatus run_eval(const Arguments& arguments, const Runtime& runtime);
ExitStatus run_papers(const Arguments& arguments, const Runtime& runtime);
ExitStatus run_bench(const Arguments& arguments, const Runtime& runtime);
ExitStatus run_demo(const Arguments& arguments, const Runtime& runtime);
ExitStatus run_doctor(const Arguments& arguments, const Runtime& runtime);

/// The catalog to add the inputs to. None is made if they are all missing.
Catalog catalog_for_inputs(const Arguments& arguments);
void print_skipped(std::span<const Skipped> inputs);

/// The list of `--only`.
std::optional<Names> only_list(const Arguments& arguments, const Runtime& runtime);

/// What a `--model` names, or the default one, with `--metric` and `--rerank`.
Model chosen_model(const std::optional<std::string>& text, const Arguments& arguments,
                   const Catalog& catalog);

/// Throws before the work if `path` cannot be written, or would overwrite one of `inputs`.
void check_output(const std::string& path, OutputKind kind, const std::vector<std::string>& inputs);

/// `device` is the one that has just trained it, if any.
void print_model(const Model& model, const std::string& path, Format format,
                 const std::string& device = "");
/// Adds what every score must be read with.
Record with_context(Record record, const Model& model, const Coverage& coverage);
void print_evaluations(std::span<const Model> models, std::span<const Evaluation> evaluations,
                       Format format);

/// Prints search results as they come.
class AnswerPrinter {
 public:
  AnswerPrinter(const Model& model, Format format) : model_(model), format_(format) {}

  void operator()(const Answer& answer);
  [[nodiscard]] ExitStatus status() const { return status_; }

 private:
  const Model& model_;
  Format format_;
  bool started_ = false;
  ExitStatus status_ = done;
};

}  // namespace coverseek::program
