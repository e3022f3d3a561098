#pragma once

// What all the parts of the Python module share.

#include <fmt/format.h>
#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "coverseek/coverseek.hpp"

/// Ids and titles need not be UTF-8. Their stray bytes travel as Python spells them in file names.
/// A path is taken as its text, since it can name a track.
template <>
struct nanobind::detail::type_caster<std::string> {
  NB_TYPE_CASTER(std::string, const_name("str"))

  bool from_python(handle source, std::uint32_t, cleanup_list*) noexcept {
    const object text = steal(PyOS_FSPath(source.ptr()));
    const object encoded =
        steal(text.is_valid() ? PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape")
                              : nullptr);
    if (!encoded.is_valid()) {
      PyErr_Clear();
      return false;
    }
    value.assign(PyBytes_AsString(encoded.ptr()), PyBytes_Size(encoded.ptr()));
    return true;
  }

  static handle from_cpp(const std::string& text, rv_policy, cleanup_list*) noexcept {
    return PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "surrogateescape");
  }
};

namespace coverseek::python {

namespace nb = nanobind;
using namespace nb::literals;

using Path = std::filesystem::path;

void bind_jobs(nb::module_& module);
void bind_lists(nb::module_& module);
void bind_records(nb::module_& module);
void bind_tracks(nb::module_& module);
void bind_models(nb::module_& module);
void bind_catalogs(nb::module_& module);
void bind_comparison(nb::module_& module);
void bind_search(nb::module_& module);
void bind_scanning(nb::module_& module);
void bind_grouping(nb::module_& module);
void bind_distances(nb::module_& module);
void bind_scores(nb::module_& module);
void bind_evaluation(nb::module_& module);
void bind_pages(nb::module_& module);

/// Adds a type of exception, which is never freed, to the module.
nb::handle new_exception(nb::module_& module, const char* name, nb::handle bases, const char* doc);

}  // namespace coverseek::python
