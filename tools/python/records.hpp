#pragma once

// Results as the rows of a table: flat dicts, all with the same keys.

#include <functional>

#include "binding.hpp"

namespace coverseek::python {

/// What one attribute of a result gives to its records.
struct Column {
  using Getter = std::function<nb::object(nb::handle result)>;

  /// The attribute, under its own name. If it is a result, its columns are spread out as they are.
  /// If it is a list of results, each gets a row.
  Column(const char* attribute) : attribute(attribute) {}
  /// The label replaces the attribute's name; or goes before the names of a result's columns; or
  /// names a column that numbers a list's rows from 1.
  Column(const char* attribute, std::string label)
      : attribute(attribute), label(std::move(label)) {}
  /// A part of the attribute.
  Column(const char* attribute, std::string label, Getter part)
      : attribute(attribute), label(std::move(label)), part(std::move(part)) {}

  const char* attribute;
  std::string label;
  Getter part;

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
