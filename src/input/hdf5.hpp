#pragma once

#include <hdf5.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "base/file.hpp"
#include "coverseek/matrix.hpp"

namespace coverseek::hdf5 {

/// Any HDF5 identifier; invalid if the call that made it failed.
class Handle {
 public:
  explicit Handle(hid_t id) : id_(id) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  ~Handle() {
    if (valid()) H5Idec_ref(id_);
  }

  [[nodiscard]] bool valid() const { return id_ >= 0; }
  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

/// Rows `first` up to `first + count`.
struct RowRange {
  std::size_t first;
  std::size_t count;
};

/// An array or a table, of one or two dimensions.
class Dataset {
 public:
  Dataset(hid_t file, std::string name);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::size_t rows() const { return shape_[0]; }
  [[nodiscard]] std::size_t columns() const { return shape_[1]; }

  [[nodiscard]] bool has_attribute(const char* name) const { return H5Aexists(id_, name) > 0; }
  [[nodiscard]] bool has_field(const char* name) const {
    return H5Tget_member_index(type_, name) >= 0;
  }

  [[nodiscard]] Matrix<double> numbers(RowRange range) const;

  /// One field of a table's rows.
  [[nodiscard]] std::vector<std::int64_t> integers(const char* field, RowRange range) const;
  [[nodiscard]] std::vector<std::string> strings(const char* field, RowRange range) const;

 private:
  void check(RowRange range) const;
  [[nodiscard]] Handle field_type(const char* field) const;
  void read_field(const char* field, hid_t type, RowRange range, void* out) const;
  void read(hid_t type, RowRange range, void* out) const;
  [[nodiscard]] bool read_chunks(RowRange range, std::size_t offset, std::size_t size,
                                 void* out) const;

  std::string name_;
  Handle id_;
  Handle type_;
  hsize_t shape_[2] = {0, 1};
  hsize_t chunk_rows_ = 0;  // 0 unless the chunks are whole rows, shuffled and deflated
  mutable std::vector<std::byte> inflated_;  // the last chunk read, still shuffled
  mutable hsize_t inflated_row_ = HSIZE_UNDEF;
};

class File {
 public:
  explicit File(const std::filesystem::path& path);

  [[nodiscard]] bool has(const char* name) const;
  /// A string at the root; empty if there is none.
  [[nodiscard]] std::string attribute(const char* name) const;
  [[nodiscard]] Dataset dataset(const std::string& name) const { return {id_, name}; }

 private:
  Handle id_;
};

std::string version();

}  // namespace coverseek::hdf5
