#pragma once

// Another system's answers, as a matrix of distances. docs/evaluation.md has the formats.

#include <array>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "coverseek/lists.hpp"
#include "coverseek/matrix.hpp"

namespace coverseek {

/// The tracks of a matrix's rows and columns, in their order. If the matrix is `ids` × `ids`, those
/// name both. Otherwise `queries` names the rows and `references` the columns, and `ids` stands in
/// for one that is not given.
struct MatrixNames {
  std::optional<Names> ids;
  std::optional<Names> queries;
  std::optional<Names> references;
};

/// A two-dimensional array in memory, as NumPy describes one.
struct ArrayView {
  const void* data = nullptr;
  std::string type = "<f4";  ///< as `dtype.str`: a float or an integer, in either byte order
  std::array<std::size_t, 2> shape{};
  std::array<std::ptrdiff_t, 2> strides{};  ///< in bytes
  std::shared_ptr<const void> owner;        ///< if any, it is kept for as long as `data` is needed

  ArrayView() = default;
  ArrayView(MatrixView<const float> matrix);
  ArrayView(MatrixView<const double> matrix);
};

class DistanceRows;

/// A row for each query and a column for each reference; smaller is nearer. The values are never
/// copied or rounded, and copies of a `Distances` share them.
class Distances {
 public:
  Distances(std::string name, ArrayView values, const MatrixNames& names);

  /// Maps an .npy file, or a text file in MIREX's format, which needs no `names`. Nor does an .npy
  /// file that still has the lists that were written beside it.
  static Distances read(const std::filesystem::path& path, const MatrixNames& names = {},
                        const Runtime& runtime = Runtime());
  /// Whether, with these `ids`, `read` still needs `queries` or `references` to name the tracks.
  static bool needs_lists(const std::filesystem::path& path, const std::optional<Names>& ids);

  /// The same values, taken as similarities: larger is nearer.
  [[nodiscard]] Distances as_similarities() const;
  /// The same values, under another name.
  [[nodiscard]] Distances named(std::string name) const;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool larger_is_nearer() const { return larger_is_nearer_; }
  [[nodiscard]] const Names& queries() const;
  [[nodiscard]] const Names& references() const;

  /// For the library's own use.
  [[nodiscard]] const DistanceRows& rows() const { return *rows_; }

 private:
  Distances(std::string name, std::shared_ptr<const DistanceRows> rows)
      : name_(std::move(name)), rows_(std::move(rows)) {}

  std::string name_;
  std::shared_ptr<const DistanceRows> rows_;
  bool larger_is_nearer_ = false;
};

}  // namespace coverseek
