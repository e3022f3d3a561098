#pragma once

// Objects that Python treats as values: they print, compare, hash and pickle by their attributes.

#include "binding.hpp"

namespace coverseek::python {

using Attributes = std::vector<const char*>;

nb::tuple values_of(nb::handle self, const Attributes& attributes);

/// Defines `__repr__`.
void show_by(nb::handle type, Attributes attributes);

/// Defines `__eq__` and `__hash__`. Unknown times are NaN, so here NaN equals NaN.
void compare_by(nb::handle type, const Attributes& attributes);

/// Defines those two, and `__reduce__`, which calls the constructor with these attributes.
void construct_from(nb::handle type, const Attributes& attributes);

/// Adds a method to a class that is known only at run time.
template <class... Extra>
void define_method(nb::handle type, const char* name, auto function, const Extra&... extra) {
  nb::cpp_function_def(std::move(function), nb::scope(type), nb::name(name), nb::is_method(),
                       extra...);
}

}  // namespace coverseek::python
