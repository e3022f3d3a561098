#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "published.hpp"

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
    {"test_list", "Paper 2, the test list", "5,236 queries among 5,236 tracks"},
    {"whole_dataset", "Both papers, the test list in the whole dataset",
     "5,236 queries among 1,000,000 tracks"},
    {"triplets", "Paper 1's code, triplets of the training list", "500 triplets"}};

struct Outcome {
  Coverage coverage;
  std::size_t tests = 0;
  double percent = 0;
  double average_rank = 0;
};

class Papers {
 public:
  /// Reads the lists, so that a wrong one fails before any work.
  Papers(const Arguments& arguments, const Runtime& runtime)
      : runtime_(runtime),
        training_(read_cliques(arguments.train_list, runtime)),
        test_(read_cliques(arguments.test_list, runtime)),
        training_names_(read_names(arguments.train_list, runtime)),
        test_names_(read_names(arguments.test_list, runtime)),
        triplets_(arguments.triplets ? read_triplets(*arguments.triplets, runtime)
                                     : std::vector<Triplet>()) {}

  [[nodiscard]] bool can_run(Protocol protocol) const {
    return protocol != Protocol::triplets || !triplets_.empty();
  }

  /// Fails now, and not after the training, if the catalog has nothing to score.
  void check_lists(const Catalog& catalog) const {
    const std::array ftm{Model(Recipe::parse("ftm"))};
    evaluate(catalog, ftm, test_, {.only = test_names_}, runtime_);
    if (!triplets_.empty()) evaluate(catalog, ftm, triplets_, {}, runtime_);
  }

  void train_all(const Catalog& catalog, std::uint64_t seed) {
    std::vector<std::string_view> texts;
    for (const PublishedRow& row : published_rows) {
      if (std::ranges::find(texts, row.recipe) == texts.end()) texts.push_back(row.recipe);
    }
    std::vector<Recipe> recipes;
    for (const std::string_view text : texts) {
      Recipe& recipe = recipes.emplace_back(Recipe::parse(text).yielding());
      if (recipe.has(Stage::Kind::lda)) recipe.shrinkage = 0;
    }
    const TrainOptions options{.cliques = training_, .exclude = test_names_, .seed = seed};
    for (const Model& model : train(catalog, recipes, options, runtime_))
      models_.emplace(texts[models_.size()], model);
  }

  /// Rows with one window are scored together, since they drop the same short tracks.
  [[nodiscard]] std::map<const PublishedRow*, Outcome> score(const Catalog& catalog,
                                                             Protocol protocol) const {
    std::map<std::size_t, std::vector<const PublishedRow*>> by_window;
    for (const PublishedRow& row : published_rows) {
      if (row.protocol == protocol) by_window[model_of(row).recipe().window].push_back(&row);
    }
    std::map<const PublishedRow*, Outcome> outcomes;
    for (const auto& [window, rows] : by_window) {
      std::vector<Model> models;
      for (const PublishedRow* row : rows) models.push_back(model_of(*row));
      auto row = rows.begin();
      for (const Outcome& outcome : outcomes_of(catalog, protocol, models))
        outcomes[*row++] = outcome;
    }
    return outcomes;
  }

  [[nodiscard]] Model model_of(const PublishedRow& row) const {
    return models_.at(row.recipe).with_metric(row.metric);
  }

 private:
  [[nodiscard]] std::vector<Outcome> outcomes_of(const Catalog& catalog, Protocol protocol,
                                                 std::span<const Model> models) const {
    std::vector<Outcome> outcomes;
    if (protocol == Protocol::triplets) {
      for (const auto& [coverage, tests, right] :
           evaluate(catalog, models, triplets_, {}, runtime_)) {
        outcomes.push_back(
            {coverage, tests, 100 * static_cast<double>(right) / static_cast<double>(tests)});
      }
      return outcomes;
    }
    const bool in_sample = protocol == Protocol::training_list;
    EvalOptions options;
    if (protocol != Protocol::whole_dataset)
      options.only = in_sample ? training_names_ : test_names_;
    for (const auto& [coverage, scores, queries] :
         evaluate(catalog, models, in_sample ? training_ : test_, options, runtime_))
      outcomes.push_back({coverage, queries.size(), 100 * scores.map, scores.average_rank});
    return outcomes;
  }

  const Runtime& runtime_;
  Cliques training_, test_;
  Names training_names_, test_names_;
  std::vector<Triplet> triplets_;
  std::map<std::string_view, Model> models_;  // by recipe
};

std::string published_table(Protocol protocol,
                            const std::map<const PublishedRow*, Outcome>& outcomes) {
  const bool ranks = protocol != Protocol::triplets;
  const auto rank = [&](auto value) {
    return ranks ? fmt::to_string(fmt::group_digits(std::llround(value) + 0ULL)) : "";
  };
  Table table("lrrrrrr", true);
  table.add({"method", ranks ? "MAP" : "right", "published", "average rank", "published",
             ranks ? "queries" : "triplets", "tracks"});
  for (const auto& [row, ours] : outcomes) {
    table.add({std::string(row->method), fmt::format("{:.2f}%", ours.percent),
               fmt::format("{:.2f}%", row->percent), rank(ours.average_rank),
               rank(row->average_rank), fmt::to_string(fmt::group_digits(ours.tests)),
               rank(ours.coverage.candidates)});
  }
  const Heading& heading = headings[static_cast<std::size_t>(protocol)];
  return fmt::format("{} (published for {})\n\n{}\n", heading.title, heading.published_size,
                     table.text());
}

Record published_record(const PublishedRow& row, const Model& model, const Outcome& ours) {
  const auto rank = [&](auto value) { return row.average_rank > 0 ? Record(value) : Record(); };
  return with_context({{"protocol", headings[static_cast<std::size_t>(row.protocol)].key},
                       {"method", row.method},
                       {"percent", ours.percent},
                       {"published_percent", row.percent},
                       {"average_rank", rank(ours.average_rank)},
                       {"published_average_rank", rank(row.average_rank)},
                       {"queries", ours.tests}},
                      model, ours.coverage);
}

}  // namespace

ExitStatus run_papers(const Arguments& arguments, const Runtime& runtime) {
  Papers papers(arguments, runtime);
  const bool adds = !arguments.inputs.empty();
  const Catalog catalog = adds ? catalog_for_inputs(arguments) : Catalog::open(arguments.catalog);
  const AddReport added =
      adds ? add_files(catalog, {arguments.inputs.begin(), arguments.inputs.end()}, {}, runtime)
           : AddReport();
  print_skipped(added.skipped);
  papers.check_lists(catalog);
  papers.train_all(catalog, arguments.seed);

  for (const Protocol protocol : {Protocol::training_list, Protocol::triplets, Protocol::test_list,
                                  Protocol::whole_dataset}) {
    if (!papers.can_run(protocol)) continue;
    const auto outcomes = papers.score(catalog, protocol);
    std::vector<Record> records;
    for (const auto& [row, ours] : outcomes)
      records.push_back(published_record(*row, papers.model_of(*row), ours));
    arguments.format == Format::table
        ? print(published_table(protocol, outcomes))
        : print_records(records, arguments.format, protocol == Protocol::training_list);
    flush_output();
  }
  return added.skipped.empty() ? done : some_skipped;
}

}  // namespace coverseek::program
