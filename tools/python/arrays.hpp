#pragma once

#include <nanobind/ndarray.h>

#include "lists.hpp"

namespace coverseek::python {

/// An argument. It is copied only if it is not already an array of this type and layout.
template <class T, class... Layout>
struct Input : nb::ndarray<nb::numpy, const T, nb::device::cpu, Layout...> {
  using Array = nb::ndarray<nb::numpy, const T, nb::device::cpu, Layout...>;
};
/// Tracks × dimensions, or tracks × segments × dimensions.
using Vectors = Input<float, nb::c_contig>;

template <class T>
using Output = nb::ndarray<nb::numpy, T>;

inline std::size_t segments_in(const Vectors& array) {
  return array.ndim() == 3 ? array.shape(1) : 1;
}
/// A row for each segment of each track.
inline MatrixView<const float> view_of(const Vectors& array) {
  return {array.data(), array.shape(0) * segments_in(array), array.shape(array.ndim() - 1)};
}

/// Hands the memory of `values` over to NumPy.
template <class Values>
auto to_numpy(Values values, std::initializer_list<std::size_t> shape) {
  auto owned = std::make_unique<Values>(std::move(values));
  auto* data = owned->data();
  const nb::capsule owner(owned.release(),
                          [](void* held) noexcept { delete static_cast<Values*>(held); });
  return Output<std::remove_pointer_t<decltype(data)>>(data, shape, owner);
}

inline Output<float> to_numpy(Matrix<float> matrix) {
  const std::size_t rows = matrix.rows(), columns = matrix.columns();
  return to_numpy(std::move(matrix), {rows, columns});
}

}  // namespace coverseek::python

/// Takes lists, DataFrames and other iterables too, and says in the stubs that any type of number
/// will do.
template <class T, class... Layout>
struct nanobind::detail::type_caster<coverseek::python::Input<T, Layout...>> {
  using Input = coverseek::python::Input<T, Layout...>;
  NB_TYPE_CASTER(Input, const_name("numpy.typing.ArrayLike"))

  bool from_python(handle source, std::uint32_t flags, cleanup_list* cleanup) noexcept try {
    // Reading a generator uses it up, so that waits for the pass in which conversions are allowed.
    const bool converts = (flags & cast_flags::convert) != 0 && !ndarray_check(source);
    const object array = converts ? coverseek::python::gathered("array", source) : borrow(source);
    make_caster<typename Input::Array> caster;
    if (source.is_none() || !caster.from_python(array, flags, cleanup)) return false;
    value = {std::move(caster.value)};
    return true;
  } catch (...) {
    return false;
  }
};
