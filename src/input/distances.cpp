#include "coverseek/distances.hpp"

#include <algorithm>
#include <cstring>

#include "base/fail.hpp"
#include "base/npy.hpp"
#include "base/output_file.hpp"
#include "base/own_output.hpp"
#include "input/distance_rows.hpp"
#include "input/mirex.hpp"

namespace coverseek {
namespace {

struct Half {
  std::uint16_t bits;
  explicit operator double() const { return from_half(bits); }
};

template <class Value, bool IsSwapped>
void gather(const ArrayView& array, DistanceRows::Places rows, DistanceRows::Places columns,
            MatrixView<double> values) {
  const auto* const data = static_cast<const std::byte*>(array.data);
  const auto [row_stride, column_stride] = array.strides;
  const auto copy = [&, down = row_stride, across = column_stride](std::size_t i, std::size_t j) {
    std::array<std::byte, sizeof(Value)> bytes;
    std::memcpy(bytes.data(), data + rows[i] * down + columns[j] * across, bytes.size());
    if constexpr (IsSwapped) std::ranges::reverse(bytes);
    values[i][j] = static_cast<double>(std::bit_cast<Value>(bytes));
  };
  // The inner loop follows the values that are neighbours in memory.
  if (std::abs(column_stride) <= std::abs(row_stride)) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      for (std::size_t j = 0; j < columns.size(); ++j) copy(i, j);
    }
  } else {
    for (std::size_t j = 0; j < columns.size(); ++j) {
      for (std::size_t i = 0; i < rows.size(); ++i) copy(i, j);
    }
  }
}

using Gather = decltype(&gather<float, false>);

template <class Value>
Gather gather_in_order(char byte_order) {
  return byte_order == '>' ? gather<Value, true> : gather<Value, false>;
}

Gather gather_of(std::string_view type) {
  const std::pair<std::string_view, Gather (*)(char)> kinds[] = {
      {"f2", gather_in_order<Half>},          {"f4", gather_in_order<float>},
      {"f8", gather_in_order<double>},        {"i1", gather_in_order<std::int8_t>},
      {"i2", gather_in_order<std::int16_t>},  {"i4", gather_in_order<std::int32_t>},
      {"i8", gather_in_order<std::int64_t>},  {"u1", gather_in_order<std::uint8_t>},
      {"u2", gather_in_order<std::uint16_t>}, {"u4", gather_in_order<std::uint32_t>},
      {"u8", gather_in_order<std::uint64_t>}};
  for (const auto& [kind, in_order] : kinds) {
    if (type.size() == 3 && type.ends_with(kind)) return in_order(type[0]);
  }
  fail("holds values of type '{}', not float16, float32, float64 or integers", type);
}

/// Whether `ids` name both the rows and the columns.
bool is_square_of(const std::optional<Names>& ids, const ArrayView& array) {
  return ids && array.shape == std::array{ids->size(), ids->size()};
}

class ArrayRows final : public DistanceRows {
 public:
  ArrayRows(ArrayView array, const MatrixNames& names)
      : array_(std::move(array)), gather_(gather_of(array_.type)) {
    const auto [rows, columns] = array_.shape;
    const bool is_square = is_square_of(names.ids, array_);
    const auto& down = is_square || !names.queries ? names.ids : names.queries;
    const auto& across = is_square || !names.references ? names.ids : names.references;
    if (!down || !across) {
      fail("its rows and columns need names: give --ids, or --queries and --references");
    }
    if (down->size() != rows || across->size() != columns) {
      const bool is_transposed = down->size() == columns && across->size() == rows;
      fail("is {} × {}, but the lists name {} rows and {} columns{}", rows, columns, down->size(),
           across->size(),
           is_transposed      ? "; a row is a query, so transpose it"
           : &down == &across ? "; name the rows with --queries, and the columns with --references"
                              : "");
    }
    queries = *down;
    references = *across;
  }

  void read(Places rows, Places columns, MatrixView<double> values) const override {
    gather_(array_, rows, columns, values);
  }

 private:
  ArrayView array_;
  Gather gather_;
};

ArrayView npy_view(const std::shared_ptr<const MappedFile>& file) {
  const Npy array = Npy::parse(file->bytes());
  if (array.shape.size() != 2) {
    fail("holds an array of shape ({}), not a matrix{}", fmt::join(array.shape, ", "),
         array.shape.size() == 1 ? "; SciPy's squareform makes one of condensed distances" : "");
  }
  if (array.data.empty()) fail("holds an empty matrix");
  const auto rows = static_cast<std::ptrdiff_t>(array.shape[0]);
  const auto columns = static_cast<std::ptrdiff_t>(array.shape[1]);
  const std::ptrdiff_t width = std::ssize(array.data) / (rows * columns);
  ArrayView view;
  view.data = array.data.data();
  view.type = array.type;
  view.shape = {array.shape[0], array.shape[1]};
  view.strides =
      array.fortran_order ? std::array{width, width * rows} : std::array{width * columns, width};
  view.owner = file;
  return view;
}

/// Whether coverseek wrote this .npy file, and the lists of its rows and columns are still there.
bool has_own_lists(const std::filesystem::path& path, Bytes content) {
  std::error_code ignored;
  return written_as(content) == OutputKind::distances &&
         std::ranges::all_of(axis_files_of(path),
                             [&](const auto& list) { return exists(list, ignored); });
}

template <class Value>
ArrayView row_major(MatrixView<const Value> matrix) {
  ArrayView view;
  view.data = matrix.data();
  view.type = fmt::format("<f{}", sizeof(Value));
  view.shape = {matrix.rows(), matrix.columns()};
  view.strides = {static_cast<std::ptrdiff_t>(matrix.columns() * sizeof(Value)), sizeof(Value)};
  return view;
}

}  // namespace

ArrayView::ArrayView(MatrixView<const float> matrix) : ArrayView(row_major(matrix)) {}
ArrayView::ArrayView(MatrixView<const double> matrix) : ArrayView(row_major(matrix)) {}

Distances::Distances(std::string name, ArrayView values, const MatrixNames& names)
    : name_(std::move(name)), rows_(about<UsageError>(name_, [&] {
        return std::make_shared<ArrayRows>(std::move(values), names);
      })) {}

Distances Distances::read(const std::filesystem::path& path, const MatrixNames& names,
                          const Runtime& runtime) {
  const auto file = about(path, [&] { return std::make_shared<const MappedFile>(path); });
  if (!is_npy(file->bytes())) return {path, about(path, [&] { return read_mirex(file); })};

  const auto [rows, columns] = axis_files_of(path);
  const MatrixNames axes =
      !names.ids && has_own_lists(path, file->bytes())
          ? MatrixNames{{}, read_ids(rows, runtime), read_ids(columns, runtime)}
          : names;
  return {path, about(path, [&] { return std::make_shared<ArrayRows>(npy_view(file), axes); })};
}

bool Distances::needs_lists(const std::filesystem::path& path, const std::optional<Names>& ids) {
  return about(path, [&] {
    const auto file = std::make_shared<const MappedFile>(path);
    if (!is_npy(file->bytes())) return false;
    return ids ? !is_square_of(ids, npy_view(file)) : !has_own_lists(path, file->bytes());
  });
}

Distances Distances::as_similarities() const {
  Distances copy = *this;
  copy.larger_is_nearer_ = true;
  return copy;
}

Distances Distances::named(std::string name) const {
  Distances copy = *this;
  copy.name_ = std::move(name);
  return copy;
}

const Names& Distances::queries() const { return rows_->queries; }
const Names& Distances::references() const { return rows_->references; }

}  // namespace coverseek
