#include <libdeflate.h>

#include <algorithm>
#include <memory>

#include "report/markup.hpp"

namespace coverseek {
namespace {

std::string big_endian(std::size_t value, int bytes = 4) {
  std::string text;
  while (bytes-- > 0) text += static_cast<char>(value >> (8 * bytes));
  return text;
}

std::string png_chunk(const char* type, const std::string& data) {
  const std::string body = type + data;
  return big_endian(data.size()) + body + big_endian(libdeflate_crc32(0, body.data(), body.size()));
}

std::string deflated(const std::string& data) {
  const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor(
      libdeflate_alloc_compressor(10), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  std::string packed(libdeflate_zlib_compress_bound(compressor.get(), data.size()), 0);
  packed.resize(libdeflate_zlib_compress(compressor.get(), data.data(), data.size(), packed.data(),
                                         packed.size()));
  return packed;
}

std::string base64(std::string_view data) {
  constexpr char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t first = 0; first < data.size(); first += 3) {
    const std::string_view group = data.substr(first, 3);
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < group.size(); ++i)
      bits |= static_cast<unsigned char>(group[i]) << (16 - 8 * i);
    for (std::size_t i = 0; i < 4; ++i)
      text += i <= group.size() ? digits[bits >> (18 - 6 * i) & 63] : '=';
  }
  return text;
}

}  // namespace

std::string png_url(MatrixView<const std::uint8_t> pixels, std::span<const std::uint32_t> palette) {
  const std::string eight_bits_indexed{8, 3, 0, 0, 0};
  std::string colours;
  for (const std::uint32_t colour : palette) colours += big_endian(colour, 3);
  std::string rows;
  for (std::size_t row = 0; row < pixels.rows(); ++row) {
    rows += '\0';  // no filter
    rows.append(pixels[row].begin(), pixels[row].end());
  }
  return "data:image/png;base64," +
         base64("\x89PNG\r\n\x1a\n" +
                png_chunk("IHDR", big_endian(pixels.columns()) + big_endian(pixels.rows()) +
                                      eight_bits_indexed) +
                png_chunk("PLTE", colours) + png_chunk("IDAT", deflated(rows)) +
                png_chunk("IEND", ""));
}

}  // namespace coverseek
