#pragma once

// What the SVG pictures and the HTML page share.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "coverseek/matrix.hpp"

namespace coverseek {

/// Makes untrusted text safe between tags and in quotes. Past `most` characters, its middle is cut.
std::string escaped(std::string_view text, std::size_t most = 400);

/// An SVG text element. `markup` is already escaped.
std::string svg_text(double x, double y, std::string_view markup, std::string_view attributes = "");

/// A data: URL of a PNG image, top row first. Each pixel indexes `palette`, which holds 0xRRGGBB.
std::string png_url(MatrixView<const std::uint8_t> pixels, std::span<const std::uint32_t> palette);

}  // namespace coverseek
