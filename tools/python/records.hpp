#pragma once

// Results as the rows of a table: flat dicts, all with the same keys.

#include <functional>

#include "binding.hpp"

namespace coverseek::python {

/// What one attribute of a result gives to its records.
struct Column {
  using Getter = std::function<nb::object(nb::handle result)>;

  Column(const char* name, std::string own_label = "", Getter own_part = {})
      : attribute(name), label(std::move(own_label)), part(std::move(own_part)) {}

  /// If it is a result, that one's columns are spread out. If it is a list of results, each gets a
  /// row.
  const char* attribute;
  /// If any, it replaces the attribute's name; or goes before the names of a result's columns; or
  /// names a column that numbers a list's rows from 1.
  std::string label;
  Getter part;  ///< if any, it gives the column's value from the attribute's

  // `ResultClass` fills these in.
  std::vector<Column> inner;  ///< of the result, or of the results in the list
  bool is_list = false;
};

using Columns = std::vector<Column>;

/// For a column that holds an attribute's own attribute, or its item.
inline Column::Getter part(const char* name) {
  return [name](nb::handle whole) { return nb::getattr(whole, name); };
}
inline Column::Getter part(int key) {
  return [key](nb::handle whole) -> nb::object { return whole[nb::int_(key)]; };
}

/// For a column that holds the length of a list.
inline nb::object length(nb::handle list) { return nb::int_(nb::len(list)); }

/// Defines the method `records`.
void tabulate_by(nb::handle type, const Columns& columns);

}  // namespace coverseek::python
