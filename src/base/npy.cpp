#include "base/npy.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <cstring>

#include "base/fail.hpp"
#include "base/portable.hpp"
#include "base/text.hpp"

namespace coverseek {
namespace {

static_assert(std::endian::native == std::endian::little, "stored arrays are mapped as they are");

constexpr std::string_view magic = "\x93NUMPY";

/// The header is a Python dictionary. Returns what follows a key's colon.
std::string_view after_key(std::string_view header, std::string_view key) {
  const std::size_t colon = header.find(':', header.find(key));
  if (colon == header.npos) fail("the .npy header has no '{}'", key);
  return trimmed(header.substr(colon + 1));
}

std::vector<std::size_t> parse_shape(std::string_view text) {
  const std::size_t end = text.find(')');
  if (!text.starts_with('(') || end == text.npos) fail("the .npy header's shape is damaged");
  std::vector<std::size_t> shape;
  for (std::string_view part : split(text.substr(1, end - 1), ',')) {
    part = trimmed(part);
    if (part.ends_with('L')) part.remove_suffix(1);  // as Python 2 wrote them
    if (part.empty()) continue;
    const auto size = to_number<std::size_t>(part);
    if (!size) fail("the .npy header's shape is damaged");
    shape.push_back(*size);
  }
  return shape;
}

}  // namespace

bool is_npy(Bytes file) { return text_in(file).starts_with(magic); }

Npy Npy::parse(Bytes file) {
  if (file.size() < 12 || !text_in(file).starts_with(magic)) fail("is not a NumPy .npy file");
  const std::size_t length_bytes = file[6] == std::byte{1} ? 2 : 4;
  std::size_t length = 0;
  std::memcpy(&length, &file[8], length_bytes);
  const Bytes rest = file.subspan(8 + length_bytes);
  if (length > rest.size()) fail("the file is truncated inside its header");
  const std::string_view header = text_in(rest.first(length));

  Npy array;
  const std::string_view type = after_key(header, "descr");
  if (type.starts_with('\'') || type.starts_with('"')) {
    array.type = type.substr(1, type.find(type[0], 1) - 1);
  }
  const auto width =
      array.type.size() > 2 ? to_number<std::size_t>(array.type.substr(2)) : std::nullopt;
  if (!width) fail("holds Python objects or records, not plain numbers");
  array.fortran_order = after_key(header, "fortran_order").starts_with("True");
  array.shape = parse_shape(after_key(header, "shape"));

  std::size_t size = *width;
  bool overflow = false;
  for (const std::size_t axis : array.shape) overflow |= __builtin_mul_overflow(size, axis, &size);
  if (overflow || size > rest.size() - length) {
    fail("the file is truncated: it is too short for an array of shape ({})",
         fmt::join(array.shape, ", "));
  }
  array.data = rest.subspan(length, size);
  return array;
}

std::string npy_header(std::string_view type, std::span<const std::size_t> shape) {
  std::string text = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({},), }}",
                                 type, fmt::join(shape, ", "));
  constexpr std::size_t preamble = 10;
  text.resize(round_up(preamble + text.size() + 1, 64) - preamble - 1, ' ');
  text += '\n';
  return std::string(magic) + '\1' + '\0' + static_cast<char>(text.size() % 256) +
         static_cast<char>(text.size() / 256) + text;
}

NpyMatrix::NpyMatrix(Bytes file, bool may_be_stacked) : array_(Npy::parse(file)) {
  const std::string_view kind = std::string_view(array_.type).substr(1);
  if (kind != "f2" && kind != "f4" && kind != "f8") {
    fail("holds values of type '{}', not float16, float32 or float64", array_.type);
  }
  if (may_be_stacked && array_.shape.size() == 3) {
    stacked_rows_ = array_.shape[1];
  } else if (array_.shape.size() != 2) {
    fail("holds an array of shape ({}), not a matrix", fmt::join(array_.shape, ", "));
  }
  width_ = kind[1] - '0';
}

double NpyMatrix::operator()(std::size_t row, std::size_t column) const {
  const std::size_t index =
      array_.fortran_order
          ? column * rows() + row % stacked_rows_ * array_.shape[0] + row / stacked_rows_
          : row * columns() + column;
  const auto load = [&]<class Bits>(Bits bits) {
    std::memcpy(&bits, &array_.data[index * sizeof bits], sizeof bits);
    if (array_.type[0] != '>') return bits;
    return static_cast<Bits>(__builtin_bswap64(bits) >> (64 - 8 * sizeof bits));
  };
  if (width_ == 4) return std::bit_cast<float>(load(std::uint32_t{}));
  if (width_ == 8) return std::bit_cast<double>(load(std::uint64_t{}));
  return from_half(load(std::uint16_t{}));
}

}  // namespace coverseek
