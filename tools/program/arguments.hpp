#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "coverseek/runtime.hpp"
#include "output.hpp"

namespace coverseek::program {

enum ExitStatus : std::uint8_t { done = 0, failed = 1, wrong_usage = 2, some_skipped = 3 };

struct Arguments;
using Command = ExitStatus (*)(const Arguments&, const Runtime&);

/// The command line. A command reads only the options that it declares.
struct Arguments {
  Command command = nullptr;

  // Every command.
  Format format = Format::table;
  bool quiet = false;
  Device device = Device::automatic;
  std::size_t threads = 0;
  std::size_t gpu_megabytes = 0;

  std::string catalog;
  std::vector<std::string> inputs;
  std::optional<std::string> output;
  std::optional<std::string> report;
  std::optional<std::string> only;
  std::optional<std::string> model;
  std::optional<std::string> metric;
  std::optional<std::string> rerank;
  std::optional<std::string> cliques;
  std::optional<std::string> vectors;
  std::uint64_t seed = 0;

  // add, chroma, info
  std::string feature = "hpcp";
  bool prune = false;
  std::optional<std::string> ids_file;
  std::optional<std::string> name;
  bool check = false;

  // train
  std::string method;
  std::vector<std::string> exclude;

  // list
  std::string text;

  // search
  std::optional<std::string> queries;
  bool covers_only = false;
  std::vector<std::string> ids;
  bool all = false;
  std::size_t k = 10;

  // compare
  std::vector<std::string> pair{"", ""};

  // eval
  struct Scored {
    std::string text;
    bool is_matrix = false;
  };
  std::vector<Scored> scored;  ///< each --model and --distances, in their order
  bool similarities = false;
  std::optional<std::string> references;
  std::optional<std::string> per_query;
  std::optional<std::string> distances_out;
  bool cliques_from_folders = false;
  std::optional<std::string> triplets;
  std::optional<std::string> duplicates;

  // papers
  std::string train_list;
  std::string test_list;

  // synth, bench
  std::size_t tracks = 2000;
  std::optional<std::size_t> covers;
};

/// Throws `UsageError`. For `--help` and `--version` it prints the answer and returns no command.
Arguments parse_arguments(int count, const char* const* values);

}  // namespace coverseek::program
