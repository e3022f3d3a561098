// `write_report` for the results whose pages play tracks.

#include "choices.hpp"
#include "jobs.hpp"

namespace coverseek::python {
namespace {

template <class Results>
void write_page(const CatalogFolder& folder, const Results& results, const Path& path,
                const MaybeJobs& jobs) {
  run(jobs, [&](const Runtime& runtime) { write_report(folder.open(), results, path, runtime); });
}

template <class Result>
void write_page_of_any(const CatalogFolder& folder,
                       const std::variant<Result, std::vector<Result>>& results, const Path& path,
                       const MaybeJobs& jobs) {
  write_page(folder, one_or_more(results), path, jobs);
}

}  // namespace

void bind_pages(nb::module_& module) {
  const auto define = [&](auto function, const auto& results, const char* doc) {
    module.def("write_report", function, "catalog"_a, results, "path"_a, nb::kw_only(),
               "runtime"_a = nb::none(), doc);
  };
  define(write_page_of_any<Answer>, "answers"_a,
         "Writes one HTML page that shows each match, and plays both tracks from there.");
  define(write_page_of_any<SetList>, "set_lists"_a,
         "Writes one HTML page with each recording's timeline, which plays its segments.");
  define(write_page<Grouping>, "grouping"_a,
         "Writes one HTML page that shows and plays each work's tracks and links.");
}

}  // namespace coverseek::python
