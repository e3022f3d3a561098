#include "records.hpp"

#include "lists.hpp"
#include "values.hpp"

namespace coverseek::python {
namespace {

using Rows = std::vector<nb::dict>;
using RecordList = nb::typed<nb::list, nb::typed<nb::dict, nb::str, nb::any>>;

/// Fills rows from results. It makes each key once, and not once a row.
class RowFiller {
 public:
  explicit RowFiller(const Columns& columns, const std::string& prefix = "") {
    for (const Column& column : columns) {
      const bool is_nested = !column.inner.empty() && !column.is_list;
      const std::string key = prefix + (column.label.empty() ? column.attribute : column.label);
      cells_.push_back({&column, nb::str(column.attribute), nb::str(key.c_str())});
      inner_.emplace_back(column.inner, is_nested ? prefix + column.label : prefix);
    }
  }

  /// A result that is None, like the match of an unidentified segment, gives None in each column.
  void fill(nb::handle result, Rows& rows) const {
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      const auto& [column, attribute, key] = cells_[i];
      nb::object value = result.is_none() ? nb::none() : nb::getattr(result, attribute);
      if (column->part && !value.is_none()) value = column->part(value);
      if (column->is_list) {
        rows = row_for_each(value, i, rows.at(0));
      } else if (!column->inner.empty()) {
        inner_[i].fill(value, rows);
      } else {
        for (nb::dict& row : rows) row[key] = value;
      }
    }
  }

 private:
  struct Cell {
    const Column* column;
    nb::str attribute;
    nb::str key;
  };

  [[nodiscard]] Rows row_for_each(nb::handle list, std::size_t cell, const nb::dict& start) const {
    Rows all;
    const auto add = [&](nb::handle item, const nb::object& number) {
      Rows some{nb::steal<nb::dict>(PyDict_Copy(start.ptr()))};
      if (!cells_[cell].column->label.empty()) some[0][cells_[cell].key] = number;
      inner_[cell].fill(item, some);
      std::ranges::move(some, std::back_inserter(all));
    };
    for (std::size_t number = 0; const nb::handle item : list) add(item, nb::int_(++number));
    // A query with no matches keeps a row, so that it and its problem are not lost.
    if (all.empty() && !start.empty()) add(nb::none(), nb::none());
    return all;
  }

  std::vector<Cell> cells_;
  std::vector<RowFiller> inner_;
};

}  // namespace

void tabulate_by(nb::handle type, const Columns& columns) {
  // Like the type, these live to the end, since Python may be gone when statics are destroyed.
  const auto* filler = new RowFiller(*new Columns(columns));
  define_method(
      type, "records",
      [filler](nb::handle self) {
        Rows rows(1);
        filler->fill(self, rows);
        RecordList records;
        for (const nb::dict& row : rows) records.append(row);
        return records;
      },
      "The rows of a table, as flat dicts that `pandas.DataFrame` and `csv.DictWriter` take.");
}

void bind_records(nb::module_& module) {
  module.def(
      "records",
      [](const Several<nb::object>& results) {
        RecordList records;
        for (const nb::object& result : results) {
          if (!nb::hasattr(result, "records"))
            throw nb::type_error(
                fmt::format("{} is not a result", nb::inst_name(result).c_str()).c_str());
          records.extend(result.attr("records")());
        }
        return records;
      },
      "results"_a, "The `records()` of a result, or of each of several, in one list.");
}

}  // namespace coverseek::python
