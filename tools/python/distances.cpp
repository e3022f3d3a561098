#include "evaluated.hpp"
#include "jobs.hpp"
#include "values.hpp"

namespace coverseek::python {
namespace {

using MaybeIds = std::optional<ListChoice<RowIds>>;

/// Jobs may copy and drop the result without the GIL.
std::shared_ptr<const nb::object> shared(nb::object object) {
  return {new nb::object(std::move(object)), [](const nb::object* held) {
            const nb::gil_scoped_acquire gil;
            delete held;
          }};
}

ArrayView array_view(const std::shared_ptr<const nb::object>& array) {
  if (const auto axes = nb::cast<int>(array->attr("ndim")); axes != 2)
    throw UsageError(fmt::format("a matrix of distances has 2 axes, not {}", axes));
  ArrayView view;
  view.data = PyLong_AsVoidPtr(nb::object(array->attr("ctypes").attr("data")).ptr());
  view.type = nb::cast<std::string>(array->attr("dtype").attr("str"));
  view.shape = nb::cast<decltype(view.shape)>(array->attr("shape"));
  view.strides = nb::cast<decltype(view.strides)>(array->attr("strides"));
  view.owner = array;
  return view;
}

void make_distances(GivenDistances* self, nb::handle matrix, const MaybeIds& ids, MaybeIds queries,
                    MaybeIds references, const std::optional<std::string>& name,
                    bool larger_is_nearer) {
  if (nb::hasattr(matrix, "columns") && !ids) {  // a DataFrame's labels name its tracks
    if (!queries) queries = ListChoice<RowIds>::gather(matrix.attr("index"));
    if (!references) references = ListChoice<RowIds>::gather(matrix.attr("columns"));
  }
  Path path;
  const bool is_file = nb::try_cast(matrix, path);
  const auto source =
      shared(is_file ? nb::cast(absolute(path))
                     : nb::module_::import_("numpy").attr("asarray")(gathered("array", matrix)));
  const ArrayView view = is_file ? ArrayView() : array_view(source);
  Distances distances = run({}, [&](const Runtime& runtime) {
    const MatrixNames names{list_of(ids, runtime), list_of(queries, runtime),
                            list_of(references, runtime)};
    return is_file ? Distances::read(path, names, runtime)
                   : Distances(name.value_or("matrix"), view, names);
  });
  if (name) distances = distances.named(*name);
  new (self) GivenDistances{larger_is_nearer ? distances.as_similarities() : distances, source};
}

}  // namespace

void bind_distances(nb::module_& module) {
  nb::class_<GivenDistances> type(module, "Distances",
                                  R"(Another system's answers, which `evaluate` scores like a model.

`matrix` has a row for each query and a column for each reference, and smaller is nearer. It is an
array, which is not copied; a DataFrame; or a file, as .npy or in MIREX's format. `ids` names the
tracks of a square matrix, and `queries` and `references` those of any other.)");
  type.def("__init__", make_distances, "matrix"_a, "ids"_a = nb::none(), "queries"_a = nb::none(),
           "references"_a = nb::none(), "name"_a = nb::none(), "larger_is_nearer"_a = false)
      .def_prop_ro(
          "matrix", [](const GivenDistances& self) { return nb::borrow<nb::any>(*self.source); },
          "The array, or the path of the file.")
      .def_prop_ro(
          "ids",
          [](const GivenDistances& self) {
            const Names& rows = self.distances.queries();
            return rows == self.distances.references() ? std::optional(rows) : std::nullopt;
          },
          "The tracks, if the rows and the columns have the same ones.")
      .def_prop_ro(
          "queries", [](const GivenDistances& self) { return self.distances.queries(); },
          "The track of each row.")
      .def_prop_ro(
          "references", [](const GivenDistances& self) { return self.distances.references(); },
          "The track of each column.")
      .def_prop_ro(
          "name", [](const GivenDistances& self) { return self.distances.name(); },
          "What tables and reports call it.")
      .def_prop_ro(
          "larger_is_nearer",
          [](const GivenDistances& self) { return self.distances.larger_is_nearer(); },
          "Whether the values are similarities.")
      .def_prop_ro(
          "metric", [](const GivenDistances& self) { return Contender(self.distances).metric(); },
          R"("distances" or "similarities".)");
  construct_from(type, {"matrix", "ids", "queries", "references", "name", "larger_is_nearer"});
  show_by(type, {"name", "metric"});
}

}  // namespace coverseek::python
