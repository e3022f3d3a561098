// coverseek._core: the C++ API for Python. docs/python.md describes it.

#include "binding.hpp"

namespace coverseek::python {
namespace {

template <class Exception>
void raise_as(nb::handle type) {
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* target) {
        try {
          std::rethrow_exception(thrown);
        } catch (const Exception& error) {
          PyErr_SetObject(static_cast<PyObject*>(target),
                          nb::cast(std::string(error.what())).ptr());
        }
      },
      type.ptr());
}

void bind_errors(nb::module_& module) {
  const nb::handle error =
      new_exception(module, "Error", PyExc_Exception,
                    "A job failed. The message names the file or the setting, and the cause.");
  raise_as<Error>(error);
  raise_as<UsageError>(new_exception(module, "UsageError",
                                     nb::make_tuple(error, nb::handle(PyExc_ValueError)),
                                     "The request makes no sense whatever the data."));
}

}  // namespace

nb::handle new_exception(nb::module_& module, const char* name, nb::handle bases, const char* doc) {
  const nb::str full_name = nb::str("{}.{}").format(module.attr("__name__"), name);
  const nb::handle type = PyErr_NewExceptionWithDoc(full_name.c_str(), doc, bases.ptr(), nullptr);
  if (!type.is_valid()) throw nb::python_error();
  module.attr(name) = type;
  return type;
}

}  // namespace coverseek::python

NB_MODULE(_core, module) {
  using namespace coverseek::python;
  nb::set_leak_warnings(false);  // a runtime that its own callback refers to lives to the end
  module.def("version", coverseek::version, "The library's version.");
  for (const auto bind :
       {bind_errors, bind_jobs, bind_lists, bind_records, bind_tracks, bind_models, bind_catalogs,
        bind_comparison, bind_search, bind_scanning, bind_grouping, bind_distances, bind_scores,
        bind_evaluation, bind_pages}) {
    bind(module);
  }
}
