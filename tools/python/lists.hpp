#pragma once

// Arguments that are lists. Any iterable will do, and coverseek/_lists.py says what it stands for.

#include "binding.hpp"

namespace coverseek::python {

/// Calls that function of coverseek/_lists.py.
inline nb::object gathered(const char* function, nb::handle source) {
  return nb::module_::import_("coverseek._lists").attr(function)(source);
}

/// One item, or any number.
template <class Item>
struct Several : std::vector<Item> {
  Several() = default;
  explicit Several(const Item& item) : std::vector<Item>(1, item) {}

  static constexpr auto item_name = nb::detail::make_caster<Item>::Name;
  static constexpr auto type_name = item_name +
                                    nb::detail::const_name(" | collections.abc.Iterable[") +
                                    item_name + nb::detail::const_name("]");

  static Several gather(nb::handle source) {
    // A matrix of numbers is one track's chroma, not a list of its rows.
    const bool is_matrix = nb::getattr(source, "ndim", nb::none()).equal(nb::int_(2));
    Several found;
    for (const nb::handle item :
         is_matrix ? nb::object(nb::make_tuple(source)) : gathered("items", source)) {
      if (!nb::try_cast(item, found.emplace_back())) {
        throw nb::type_error(fmt::format("item {} is of the wrong type: {}", found.size() - 1,
                                         item.is_none() ? "None" : nb::inst_name(item).c_str())
                                 .c_str());
      }
    }
    return found;
  }
};

/// One track's name, or any number.
struct SomeNames : Names {
  static constexpr auto type_name =
      nb::detail::const_name("str | os.PathLike[str] | int | collections.abc.Iterable[object]");

  static SomeNames gather(nb::handle source) {
    return {nb::cast<Names>(gathered("names", source))};
  }
};

/// The track of each row of a matrix.
struct RowIds : Names {};
using Triplets = std::vector<Triplet>;

/// A list, or the path of the file that holds it. `List` is `Names`, `RowIds`, `Cliques` or
/// `Triplets`.
template <class List>
class ListChoice {
 public:
  static constexpr auto type_name =
      nb::detail::const_name("str | os.PathLike[str] | collections.abc.Iterable[object]");

  static ListChoice gather(nb::handle source) {
    ListChoice choice;
    if (Path path; nb::try_cast(source, path)) {
      choice.path_ = std::move(path);
    } else if constexpr (std::is_same_v<List, Names>) {
      choice.list_ = nb::cast<Names>(gathered("names", source));
    } else if constexpr (std::is_same_v<List, RowIds>) {
      choice.list_ = {nb::cast<Names>(gathered("ids", source))};
    } else if constexpr (std::is_same_v<List, Cliques>) {
      choice.list_ = nb::cast<Cliques>(gathered("cliques", source));
    } else {
      for (const Names& row : nb::cast<std::vector<Names>>(gathered("triplets", source)))
        choice.list_.push_back({row[0], row[1], row[2]});
    }
    return choice;
  }

  /// Needs no GIL. A `reader` that knows the tracks can tell what a data set's list calls them.
  [[nodiscard]] List read(const Runtime& runtime,
                          const std::optional<ListReader>& reader = {}) const {
    if (!path_) return list_;
    const ListReader files = reader.value_or(ListReader(runtime));
    if constexpr (std::is_same_v<List, Names>) {
      return files.names(*path_);
    } else if constexpr (std::is_same_v<List, RowIds>) {
      return {files.ids(*path_)};
    } else if constexpr (std::is_same_v<List, Cliques>) {
      return files.cliques(*path_);
    } else {
      return read_triplets(*path_, runtime);
    }
  }

 private:
  List list_;
  std::optional<Path> path_;
};

using MaybeNames = std::optional<ListChoice<Names>>;
using MaybeCliques = std::optional<ListChoice<Cliques>>;

template <class List>
std::optional<List> list_of(const std::optional<ListChoice<List>>& choice, const Runtime& runtime,
                            const std::optional<ListReader>& reader = {}) {
  return choice ? std::optional(choice->read(runtime, reader)) : std::nullopt;
}

template <class List>
concept IsGathered = requires(nb::handle source) { List::gather(source); };

/// Gathers a list only once nanobind has chosen the overload and makes the call. So a generator is
/// run once, and what it raises reaches the caller. That needs the GIL, and so no `call_guard`.
template <class List, class Argument = List>
struct ListCaster {
  using Value = Argument;
  static constexpr bool is_optional = !std::is_same_v<List, Argument>;
  static constexpr auto Name =  // NOLINT(readability-identifier-naming)
      nb::detail::const_name<is_optional>(nb::detail::optional_name(List::type_name),
                                          List::type_name);
  template <class>
  using Cast = Argument;

  bool from_python(nb::handle given, std::uint32_t, nb::detail::cleanup_list*) noexcept {
    source = given;
    return is_optional || !given.is_none();
  }

  explicit operator Argument() const {
    return source.is_none() ? Argument() : Argument(List::gather(source));
  }

  nb::handle source;
};

}  // namespace coverseek::python

template <coverseek::python::IsGathered List>
struct nanobind::detail::type_caster<List> : coverseek::python::ListCaster<List> {};

template <coverseek::python::IsGathered List>
struct nanobind::detail::type_caster<std::optional<List>>
    : coverseek::python::ListCaster<List, std::optional<List>> {};
