// `write_report`, for every kind of result that has a page.

#include "evaluated.hpp"
#include "jobs.hpp"

namespace coverseek::python {
namespace {

using Reported = Several<std::variant<Evaluated, Answer, SetList, Grouping>>;

template <class Result>
std::vector<Result> all_as(Reported& results) {
  std::vector<Result> all;
  for (auto& result : results) {
    if (!std::holds_alternative<Result>(result))
      throw UsageError("a page shows results of one kind");
    all.push_back(std::get<Result>(std::move(result)));
  }
  return all;
}

void write_page(const MaybeCatalog& folder, Reported results, const Path& path,
                const MaybeJobs& jobs) {
  run(jobs, [&](const Runtime& runtime) {
    const std::optional<Catalog> catalog = open_any(folder);
    if (results.empty()) throw UsageError("there are no results to show");
    if (std::holds_alternative<Evaluated>(results[0])) {
      const auto [contenders, evaluations] = EvaluationList(all_as<Evaluated>(results));
      write_report(catalog, contenders, evaluations, path, runtime);
    } else if (!catalog) {
      throw UsageError("this page needs the catalog that its results came from");
    } else if (std::holds_alternative<Answer>(results[0])) {
      write_report(*catalog, all_as<Answer>(results), path, runtime);
    } else if (std::holds_alternative<SetList>(results[0])) {
      write_report(*catalog, all_as<SetList>(results), path, runtime);
    } else {
      if (results.size() > 1) throw UsageError("a page shows one grouping");
      write_report(*catalog, std::get<Grouping>(results[0]), path, runtime);
    }
  });
}

}  // namespace

void bind_pages(nb::module_& module) {
  module.def("write_report", write_page, "catalog"_a.none(), "results"_a, "path"_a, nb::kw_only(),
             "runtime"_a = nb::none(), R"(Writes one HTML page that needs no server.

For answers, set lists or a grouping, it shows where tracks match and plays them from there. For
evaluations, it has the scores, charts, a map of the tracks and the worst queries.)");
}

}  // namespace coverseek::python
