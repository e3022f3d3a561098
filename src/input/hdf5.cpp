#include "input/hdf5.hpp"

#include <fmt/format.h>
#include <libdeflate.h>

#include <cstring>
#include <memory>

#include "base/fail.hpp"

namespace coverseek::hdf5 {
namespace {

constexpr std::size_t largest_chunk = std::size_t{256} << 20;
constexpr std::size_t longest_string = 1 << 16;

hid_t open_file(const std::filesystem::path& path) {
  // The library must print nothing, load no plug-in that a file names, and follow no link to
  // another file.
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  H5PLset_loading_state(0);
  H5Lunregister(H5L_TYPE_EXTERNAL);
  open_regular_file(path);  // gives the reason if it is missing, unreadable or empty
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_file_locking(access, false, true);  // nobody writes, and NFS may have no locks
  const hid_t file = H5Fopen(path.c_str(), H5F_ACC_RDONLY, access);
  if (file >= 0) return file;
  const MappedFile bytes(path);
  fail("{}", text_in(bytes.bytes()).starts_with("\x89HDF") ? "the HDF5 file is truncated or damaged"
                                                           : "is not an HDF5 file");
}

bool is_shuffled_and_deflated(hid_t properties) {
  const auto filter = [&](unsigned index) {
    return H5Pget_filter2(properties, index, nullptr, nullptr, nullptr, 0, nullptr, nullptr);
  };
  return H5Pget_nfilters(properties) == 2 && filter(0) == H5Z_FILTER_SHUFFLE &&
         filter(1) == H5Z_FILTER_DEFLATE;
}

/// Reads the chunk at `start` as it is stored. Returns false unless it passed through every filter.
bool read_packed_chunk(hid_t dataset, const hsize_t* start, std::span<std::byte> out) {
  std::uint32_t filters_skipped = 0;
#if H5_VERSION_GE(2, 0, 0)
  std::size_t size = out.size();
  const herr_t status =
      H5Dread_chunk2(dataset, H5P_DEFAULT, start, &filters_skipped, out.data(), &size);
#else
  const herr_t status = H5Dread_chunk(dataset, H5P_DEFAULT, start, &filters_skipped, out.data());
#endif
  return status >= 0 && filters_skipped == 0;
}

bool inflate(Bytes packed, std::span<std::byte> out) {
  static const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> state(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  return libdeflate_zlib_decompress(state.get(), packed.data(), packed.size(), out.data(),
                                    out.size(), nullptr) == LIBDEFLATE_SUCCESS;
}

/// Gathers elements of `size` bytes from planes that lie `stride` apart. With a constant size, this
/// is vectorized.
void unshuffle(const std::byte* __restrict planes, std::size_t stride, std::size_t count, auto size,
               std::byte* __restrict out) {
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t byte = 0; byte < size; ++byte)
      out[i * size + byte] = planes[byte * stride + i];
  }
}

}  // namespace

File::File(const std::filesystem::path& path) : id_(open_file(path)) {}

bool File::has(const char* name) const { return H5Lexists(id_, name, H5P_DEFAULT) > 0; }

std::string File::attribute(const char* name) const {
  const Handle attribute(H5Aopen(id_, name, H5P_DEFAULT));
  const Handle type(H5Aget_type(attribute));
  if (!attribute.valid() || H5Tget_class(type) != H5T_STRING ||
      H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1) {
    return "";
  }
  if (H5Tis_variable_str(type) > 0) {  // as h5py writes them
    char* text = nullptr;
    if (H5Aread(attribute, type, static_cast<void*>(&text)) < 0 || text == nullptr) return "";
    return std::unique_ptr<char, herr_t (*)(void*)>(text, H5free_memory).get();
  }
  if (H5Tget_size(type) > longest_string) fail("its attribute {} is too long", name);
  std::vector<char> text(H5Tget_size(type) + 1);  // it need not have a terminator
  return H5Aread(attribute, type, text.data()) < 0 ? "" : text.data();
}

std::string version() {
  return fmt::format("HDF5 {}.{}.{}", H5_VERS_MAJOR, H5_VERS_MINOR, H5_VERS_RELEASE);
}

Dataset::Dataset(hid_t file, std::string name)
    : name_(std::move(name)),
      id_(H5Dopen2(file, name_.c_str(), H5P_DEFAULT)),
      type_(H5Dget_type(id_)) {
  if (!id_.valid()) fail("the HDF5 node {} is missing", name_);
  const Handle space(H5Dget_space(id_));
  const int rank = H5Sget_simple_extent_ndims(space);
  if (rank != 1 && rank != 2) fail("{} has {} dimensions", name_, rank);
  H5Sget_simple_extent_dims(space, shape_, nullptr);

  const Handle properties(H5Dget_create_plist(id_));
  const H5D_layout_t layout = H5Pget_layout(properties);
  if (layout == H5D_VIRTUAL || H5Pget_external_count(properties) > 0) {
    fail("{} is stored in another file", name_);
  }
  hsize_t chunk[2] = {0, 1};
  if (layout != H5D_CHUNKED || H5Pget_chunk(properties, rank, chunk) != rank) return;
  if (static_cast<double>(chunk[0]) * chunk[1] * H5Tget_size(type_) > largest_chunk) {
    fail("{} has chunks over the limit of {} MiB", name_, largest_chunk >> 20);
  }
  if (chunk[1] == shape_[1] && is_shuffled_and_deflated(properties)) chunk_rows_ = chunk[0];
}

void Dataset::check(RowRange range) const {
  if (range.first > rows() || range.count > rows() - range.first) {
    fail("{} has {} rows, fewer than the file says it has", name_, rows());
  }
}

Matrix<double> Dataset::numbers(RowRange range) const {
  check(range);
  Matrix<double> values(range.count, columns());
  if (H5Tequal(type_, H5T_NATIVE_DOUBLE) <= 0 ||
      !read_chunks(range, 0, sizeof(double), values.data())) {
    read(H5T_NATIVE_DOUBLE, range, values.data());
  }
  return values;
}

std::vector<std::int64_t> Dataset::integers(const char* field, RowRange range) const {
  check(range);
  const Handle type = field_type(field);
  if (H5Tget_class(type) != H5T_INTEGER || H5Tget_size(type) > sizeof(std::int64_t)) {
    fail("{} of {} is not an integer", field, name_);
  }
  std::vector<std::int64_t> values(range.count);
  read_field(field, type, range, values.data());
  H5Tconvert(type, H5T_NATIVE_INT64, values.size(), values.data(), nullptr, H5P_DEFAULT);
  return values;
}

std::vector<std::string> Dataset::strings(const char* field, RowRange range) const {
  check(range);
  const Handle type = field_type(field);
  const std::size_t size = H5Tget_size(type);
  if (H5Tget_class(type) != H5T_STRING || H5Tis_variable_str(type) != 0 || size > longest_string) {
    fail("{} of {} is not a string of fixed length", field, name_);
  }
  std::vector<char> cells(range.count * size);
  read_field(field, type, range, cells.data());
  std::vector<std::string> values;
  for (std::size_t start = 0; start < cells.size(); start += size) {
    values.emplace_back(&cells[start], strnlen(&cells[start], size));
  }
  return values;
}

Handle Dataset::field_type(const char* field) const {
  const int index = columns() == 1 ? H5Tget_member_index(type_, field) : -1;
  if (index < 0) fail("{} has no field {}", name_, field);
  return Handle(H5Tget_member_type(type_, index));
}

void Dataset::read_field(const char* field, hid_t type, RowRange range, void* out) const {
  const std::size_t offset = H5Tget_member_offset(type_, H5Tget_member_index(type_, field));
  if (read_chunks(range, offset, H5Tget_size(type), out)) return;
  const Handle record(H5Tcreate(H5T_COMPOUND, H5Tget_size(type)));
  H5Tinsert(record, field, 0, type);
  read(record, range, out);
}

void Dataset::read(hid_t type, RowRange range, void* out) const {
  if (range.count == 0) return;
  const hsize_t start[] = {range.first, 0};
  const hsize_t count[] = {range.count, columns()};
  const Handle source(H5Dget_space(id_));
  const Handle target(H5Screate_simple(2, count, nullptr));
  if (H5Sselect_hyperslab(source, H5S_SELECT_SET, start, nullptr, count, nullptr) < 0 ||
      H5Dread(id_, type, target, source, H5P_DEFAULT, out) < 0) {
    fail("{} is damaged, or compressed in a way that is not supported", name_);
  }
}

/// Gathers bytes `offset` up to `offset + size` of each element straight from the stored chunks.
/// That is several times as fast as the library: libdeflate inflates, and only the wanted bytes are
/// unshuffled. Returns false for anything unusual, which the library then reads or refuses.
bool Dataset::read_chunks(RowRange range, std::size_t offset, std::size_t size, void* out) const {
  if (chunk_rows_ == 0 || offset + size > H5Tget_size(type_)) return false;
  const std::size_t elements = chunk_rows_ * columns();
  std::vector<std::byte> packed;
  auto* target = static_cast<std::byte*>(out);
  for (std::size_t row = range.first, end = range.first + range.count; row < end;) {
    const hsize_t start[] = {row - row % chunk_rows_, 0};
    if (start[0] != inflated_row_) {
      hsize_t stored = 0;
      if (H5Dget_chunk_storage_size(id_, start, &stored) < 0 || stored > largest_chunk)
        return false;
      packed.resize(stored);
      inflated_.resize(elements * H5Tget_size(type_));
      inflated_row_ = HSIZE_UNDEF;
      if (!read_packed_chunk(id_, start, packed) || !inflate(packed, inflated_)) return false;
      inflated_row_ = start[0];
    }
    const std::size_t stop = std::min<std::size_t>(end, start[0] + chunk_rows_);
    const std::byte* source = &inflated_[offset * elements + (row - start[0]) * columns()];
    const std::size_t count = (stop - row) * columns();
    if (size == sizeof(double)) {
      unshuffle(source, elements, count, std::integral_constant<std::size_t, sizeof(double)>(),
                target);
    } else {
      unshuffle(source, elements, count, size, target);
    }
    target += count * size;
    row = stop;
  }
  return true;
}

}  // namespace coverseek::hdf5
