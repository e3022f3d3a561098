#pragma once

#include "records.hpp"
#include "values.hpp"

namespace coverseek::python {

/// The columns of a type of result, once it is bound. Other types have none.
template <class Result>
inline Columns columns_of;

/// Binds a struct as a result, which prints, compares, pickles and turns into records. Name each
/// of its members as a `field`, and end with `finish`. Bind a result before those that hold it.
template <class Result, class... Base>
class ResultClass {
 public:
  ResultClass(nb::module_& module, const char* name, const char* doc) : type_(module, name, doc) {}

  /// A read-only attribute that is part of the result's value.
  template <class Value, class Owner>
  ResultClass& field(const char* name, Value Owner::* member, const char* doc) {
    type_.def_ro(name, member, doc);
    note_inner(name, static_cast<Value*>(nullptr));
    return keep(name, [member](Result& result, nb::handle value) {
      result.*member = nb::cast<Value>(value);
    });
  }

  using Setter = std::function<void(Result&, nb::handle)>;

  /// A field that Python sees in another form. `set` restores it from what `get` gives.
  ResultClass& field(const char* name, auto get, Setter set, const char* doc) {
    type_.def_prop_ro(name, get, doc);
    return keep(name, std::move(set));
  }

  /// Takes over the fields of the base class.
  template <class Parent>
  ResultClass& inherit(const ResultClass<Parent>& parent) {
    fields_ = parent.fields_;
    setters_.assign(parent.setters_.begin(), parent.setters_.end());
    return *this;
  }

  /// An attribute that follows from the fields.
  ResultClass& property(const char* name, auto get, const auto&... extra) {
    type_.def_prop_ro(name, get, extra...);
    return *this;
  }

  ResultClass& method(const char* name, auto function, const auto&... extra) {
    type_.def(name, function, extra...);
    return *this;
  }

  /// `shown` are the attributes in its repr, unless it has its own. The records have `columns`, or
  /// else all the fields.
  void finish(Attributes shown, Columns columns = {}) {
    if (!shown.empty()) show_by(type_, std::move(shown));
    compare_by(type_, fields_);
    define_pickling();
    if (columns.empty()) columns.assign(fields_.begin(), fields_.end());
    for (Column& column : columns) {
      if (const auto found = inner_.find(column.attribute); found != inner_.end() && !column.part)
        std::tie(column.inner, column.is_list) = found->second;
    }
    tabulate_by(type_, columns_of<Result> = std::move(columns));
  }

 private:
  template <class, class...>
  friend class ResultClass;

  ResultClass& keep(const char* name, Setter set) {
    fields_.push_back(name);
    setters_.push_back(std::move(set));
    return *this;
  }

  template <class Inner>
  void note_inner(const char* name, Inner*, bool is_list = false) {
    if (!columns_of<Inner>.empty()) inner_[name] = {columns_of<Inner>, is_list};
  }
  template <class Inner>
  void note_inner(const char* name, std::optional<Inner>*) {
    note_inner(name, static_cast<Inner*>(nullptr));
  }
  template <class Inner>
  void note_inner(const char* name, std::vector<Inner>*) {
    note_inner(name, static_cast<Inner*>(nullptr), true);
  }

  void define_pickling() {
    define_method(type_, "__getstate__",
                  [fields = fields_](nb::handle self) { return values_of(self, fields); });
    type_.def("__setstate__", [setters = setters_](Result& self, const nb::tuple& state) {
      if (state.size() != setters.size()) throw Error("another version of coverseek pickled this");
      Result result;
      for (std::size_t i = 0; i < setters.size(); ++i) setters[i](result, state[i]);
      new (&self) Result(std::move(result));
    });
  }

  nb::class_<Result, Base...> type_;
  Attributes fields_;
  std::vector<Setter> setters_;
  std::map<std::string, std::pair<Columns, bool>> inner_;
};

}  // namespace coverseek::python
