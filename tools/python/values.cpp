#include "values.hpp"

#include <cmath>

namespace coverseek::python {
namespace {

bool is_same_value(nb::handle a, nb::handle b) {
  if (a.is(b)) return true;
  if (nb::isinstance<nb::float_>(a) && nb::isinstance<nb::float_>(b)) {
    const auto x = nb::cast<double>(a), y = nb::cast<double>(b);
    return x == y || (std::isnan(x) && std::isnan(y));
  }
  if (!nb::hasattr(a, "__array__") && !nb::hasattr(b, "__array__")) return a.equal(b);
  if (!a.type().is(b.type())) return false;
  return nb::cast<bool>(
      nb::module_::import_("numpy").attr("array_equal")(a, b, "equal_nan"_a = true));
}

}  // namespace

nb::tuple values_of(nb::handle self, const Attributes& attributes) {
  nb::list values;
  for (const char* name : attributes) values.append(self.attr(name));
  return nb::tuple(values);
}

void show_by(nb::handle type, Attributes attributes) {
  define_method(type, "__repr__", [attributes = std::move(attributes)](nb::handle self) {
    nb::list parts;
    for (const char* name : attributes)
      parts.append(nb::str("{}={!r}").format(name, self.attr(name)));
    return nb::str("{}({})").format(self.type().attr("__name__"),
                                    nb::str(", ").attr("join")(parts));
  });
}

void compare_by(nb::handle type, const Attributes& attributes) {
  define_method(
      type, "__eq__",
      [attributes](nb::handle self, nb::handle other) -> nb::object {
        if (!self.type().is(other.type())) return nb::not_implemented();
        return nb::bool_(std::ranges::all_of(attributes, [&](const char* name) {
          return is_same_value(nb::getattr(self, name), nb::getattr(other, name));
        }));
      },
      nb::arg().none(), nb::sig("def __eq__(self, other: object, /) -> bool"));
  define_method(type, "__hash__", [attributes](nb::handle self) {
    nb::list parts;
    for (const nb::handle value : values_of(self, attributes)) {
      const bool is_nan = nb::isinstance<nb::float_>(value) && std::isnan(nb::cast<double>(value));
      if (!is_nan && !value.attr("__hash__").is_none()) parts.append(value);
    }
    return nb::hash(nb::tuple(parts));
  });
}

void construct_from(nb::handle type, const Attributes& attributes) {
  compare_by(type, attributes);
  define_method(type, "__reduce__", [attributes](nb::handle self) {
    return nb::borrow<nb::tuple>(nb::make_tuple(self.type(), values_of(self, attributes)));
  });
}

}  // namespace coverseek::python
