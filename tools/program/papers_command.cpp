#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "commands.hpp"

namespace coverseek::program {
namespace {

struct Heading {
  const char* key;
  const char* title;
  const char* published_size;
};

/// In the order of `Protocol`.
constexpr Heading headings[] = {
    {"training_list", "Paper 1, the training list", "12,960 queries among 12,960 tracks"},
    {"triplets", "Paper 1's code, triplets of the training list", "500 triplets"},
    {"test_list", "Paper 2, the test list", "5,236 queries among 5,236 tracks"},
    {"whole_dataset", "Both papers, the test list in the whole dataset",
     "5,236 queries among 1,000,000 tracks"}};

std::string published_table(std::span<const RerunRow> rows) {
  const Protocol protocol = rows[0].published.protocol;
  const bool ranks = protocol != Protocol::triplets;
  const auto rank = [&](auto value) {
    return ranks ? fmt::to_string(fmt::group_digits(std::llround(value) + 0ULL)) : "";
  };
  Table table("lrrrrrr", true);
  table.add({"method", ranks ? "MAP" : "right", "published", "average rank", "published",
             ranks ? "queries" : "triplets", "tracks"});
  for (const RerunRow& ours : rows) {
    table.add({std::string(ours.published.method), fmt::format("{:.2f}%", ours.percent),
               fmt::format("{:.2f}%", ours.published.percent), rank(ours.average_rank),
               rank(ours.published.average_rank), fmt::to_string(fmt::group_digits(ours.tests)),
               rank(ours.coverage.candidates)});
  }
  const Heading& heading = headings[static_cast<std::size_t>(protocol)];
  return fmt::format("{} (published for {})\n\n{}\n", heading.title, heading.published_size,
                     table.text());
}

Record published_record(const RerunRow& ours) {
  const PublishedRow& row = ours.published;
  const auto rank = [&](auto value) { return row.average_rank > 0 ? Record(value) : Record(); };
  return with_context({{"protocol", headings[static_cast<std::size_t>(row.protocol)].key},
                       {"method", row.method},
                       {"percent", ours.percent},
                       {"published_percent", row.percent},
                       {"average_rank", rank(ours.average_rank)},
                       {"published_average_rank", rank(row.average_rank)},
                       {"queries", ours.tests}},
                      ours.system, ours.coverage);
}

}  // namespace

ExitStatus run_papers(const Arguments& arguments, const Runtime& runtime) {
  // The lists come first, so that a wrong one fails before any work.
  PaperLists lists{read_cliques(arguments.train_list, runtime),
                   read_cliques(arguments.test_list, runtime)};
  if (arguments.triplets) lists.triplets = read_triplets(*arguments.triplets, runtime);
  AddReport added;
  if (!arguments.inputs.empty()) {
    check_inputs_exist(arguments);
    Catalog::fill(arguments.catalog, [&](const Catalog& catalog) {
      added = add_files(catalog, {arguments.inputs.begin(), arguments.inputs.end()}, {}, runtime);
    });
  }
  print_skipped(added.skipped);
  const auto print_rows = [&](std::span<const RerunRow> rows) {
    std::vector<Record> records;
    std::ranges::transform(rows, std::back_inserter(records), published_record);
    arguments.format == Format::table
        ? print(published_table(rows))
        : print_records(records, arguments.format,
                        rows[0].published.protocol == Protocol::training_list);
    flush_output();
  };
  rerun_papers(Catalog::open(arguments.catalog), lists, arguments.seed, print_rows, runtime);
  return added.skipped.empty() ? done : some_skipped;
}

}  // namespace coverseek::program
