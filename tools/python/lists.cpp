#include "lists.hpp"

#include "jobs.hpp"

namespace coverseek::python {

void bind_lists(nb::module_& module) {
  const auto as_job = [](auto read) {
    return [read](const Path& path) { return run({}, std::bind_front(read, path)); };
  };
  module.def("read_cliques", as_job(read_cliques), "path"_a,
             "Reads the tracks of each work, from a list in any format that `--cliques` takes.");
  module.def("read_names", as_job(read_names), "path"_a,
             "The tracks of such a list, or of a file with a name on each line.");
  module.def(
      "write_cliques",
      [](const ListChoice<Cliques>& cliques, const Path& path) {
        run({}, [&](const Runtime& runtime) { write_cliques(cliques.read(runtime), path); });
      },
      "cliques"_a, "path"_a, "As CSV, with the works numbered.");
  module.def(
      "_find_columns",
      [](const Names& header) {
        const ListColumns found = find_list_columns(header);
        return std::pair(found.track, found.work);
      },
      "header"_a,
      "The places of the tracks' and the works' columns, by the rules for a list's file.");
}

}  // namespace coverseek::python
