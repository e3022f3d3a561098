// A runs to the right, under the similarity matrix, and B runs upwards at its left.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/output_file.hpp"
#include "coverseek/text.hpp"
#include "report/excerpt.hpp"
#include "report/markup.hpp"

namespace coverseek {
namespace {

/// In the picture's units.
struct Box {
  double left, top, width, height;

  [[nodiscard]] constexpr double right() const { return left + width; }
  [[nodiscard]] constexpr double bottom() const { return top + height; }
  [[nodiscard]] double x(double place) const { return left + place * width; }
  [[nodiscard]] double y(double place) const { return bottom() - place * height; }
};

constexpr Box matrix_box{176, 132, 620, 440};
constexpr Box a_box{matrix_box.left, matrix_box.bottom() + 12, matrix_box.width, 96};
constexpr Box b_box{matrix_box.left - 108, matrix_box.top, 96, matrix_box.height};
constexpr Box picture{0, 0, matrix_box.right() + 28, a_box.bottom() + 38};

constexpr std::size_t most_pixels = 512;  // on a side
constexpr std::uint32_t shades[] = {0xf6f8fb, 0xe1e9f3, 0xc6d6ea, 0xa3bddd, 0x7c9fcc,
                                    0x5780b6, 0x3a6199, 0x244474, 0x13284b};
constexpr const char* accent = "#f2620f";
constexpr const char* pitch_names[] = {"C", "", "D", "", "E", "F", "", "G", "", "A", "", "B"};

/// `values` are in 0..1, bottom row first. A pixel shows the greatest of those that it covers.
std::string heat_map(const Matrix<float>& values, Box box) {
  const auto side = [](std::size_t cells) {
    return std::clamp<std::size_t>(cells, 1, most_pixels);
  };
  Matrix<std::uint8_t> pixels(side(values.rows()), side(values.columns()));
  for (std::size_t row = 0; row < values.rows(); ++row) {
    const auto line = pixels[pixels.rows() - 1 - row * pixels.rows() / values.rows()];
    for (std::size_t column = 0; column < values.columns(); ++column) {
      const float shade = std::clamp(values[row][column], 0.F, 1.F) * (std::size(shades) - 1);
      std::uint8_t& pixel = line[column * line.size() / values.columns()];
      pixel = std::max(pixel, static_cast<std::uint8_t>(std::lround(shade)));
    }
  }
  const std::string place =
      fmt::format("x='{}' y='{}' width='{}' height='{}'", box.left, box.top, box.width, box.height);
  return fmt::format(
      "<image {0} preserveAspectRatio='none' style='image-rendering:pixelated' href='{1}'/>\n"
      "<rect {0} fill='none' stroke='#c9d1dc'/>\n",
      place, png_url(pixels, shades));
}

/// The runs of backend/alignment.hpp as B's beats × A's, each centred on its cell. They are scaled
/// so that 0 is half a standard deviation, and 1 is four.
Matrix<float> similarity(const std::vector<Harmony>& a, const std::vector<Harmony>& b, int key) {
  Matrix<float> runs(b.size(), a.size());
  for (std::size_t j = 0; j < b.size(); ++j) {
    Harmony turned;
    std::ranges::rotate_copy(b[j], b[j].begin() + key, turned.begin());
    for (std::size_t i = 0; i < a.size(); ++i) {
      const auto product =
          static_cast<float>(std::inner_product(turned.begin(), turned.end(), a[i].begin(), 0));
      for (std::size_t n = 0; n < run_beats; ++n) {
        const std::size_t row = j + n - run_beats / 2, column = i + n - run_beats / 2;
        if (row < b.size() && column < a.size()) runs[row][column] += product;
      }
    }
  }
  double square = 1;
  for (const float run : runs.values()) square += run * run;
  const double deviation = std::sqrt(square / static_cast<double>(runs.values().size()));
  for (float& run : runs.values()) run = static_cast<float>((run / deviation - 0.5) / 3.5);
  return runs;
}

/// Squared, so that the chords stand out.
float loudness(const Beat& beat, std::size_t pitch) {
  const float share = static_cast<float>(beat[pitch % pitch_classes]) / beat_peak;
  return share * share;
}

std::string a_axis(const Excerpt& a) {
  Matrix<float> values(pitch_classes, a.chroma().size());
  std::string svg;
  for (std::size_t p = 0; p < pitch_classes; ++p) {
    for (std::size_t n = 0; n < values.columns(); ++n) values[p][n] = loudness(a.chroma()[n], p);
    svg += svg_text(a_box.left - 8, a_box.y((p + 0.15) / pitch_classes), pitch_names[p],
                    "class='pitch'");
  }
  for (const auto& [place, label] : a.ticks()) {
    svg += fmt::format("<path class='tick' d='M{:.1f} {}v5'/>", a_box.x(place), a_box.bottom());
    svg += svg_text(a_box.x(place), a_box.bottom() + 19, label, "text-anchor='middle'");
  }
  return svg + heat_map(values, a_box);
}

/// Its pitches start from `key`, so that matching chords look as they do in A.
std::string b_axis(const Excerpt& b, int key) {
  Matrix<float> values(b.chroma().size(), pitch_classes);
  std::string svg;
  for (std::size_t p = 0; p < pitch_classes; ++p) {
    for (std::size_t n = 0; n < values.rows(); ++n) values[n][p] = loudness(b.chroma()[n], p + key);
    svg += svg_text(b_box.x((p + 0.5) / pitch_classes), b_box.top - 5,
                    pitch_names[(p + key) % pitch_classes], "class='pitch'");
  }
  for (const auto& [place, label] : b.ticks()) {
    svg += fmt::format("<path class='tick' d='M{} {:.1f}h-5'/>", b_box.left, b_box.y(place));
    svg += svg_text(b_box.left - 9, b_box.y(place) + 4, label, "text-anchor='end'");
  }
  return svg + heat_map(values, b_box);
}

/// The path, and a bar beside each chromagram for the stretch that it spans.
std::string path_marks(const Excerpt& a, const Excerpt& b, const Comparison& comparison) {
  if (comparison.path.empty()) return "";
  const auto x = [&](std::size_t beat) { return matrix_box.x(a.place(beat)); };
  const auto y = [&](std::size_t beat) { return matrix_box.y(b.place(beat)); };
  std::string points;
  for (const auto [i, j] : comparison.path) points += fmt::format("{:.1f},{:.1f} ", x(i), y(j));
  const Alignment& found = comparison.alignment;
  return fmt::format(
      "<g fill='none' stroke='{}' stroke-linejoin='round' stroke-linecap='round'>\n"
      "<polyline id='path' stroke-width='8' opacity='.45' points='{}'/>\n"
      "<path stroke-width='4' d='M{:.1f} {}H{:.1f}M{} {:.1f}V{:.1f}'/></g>\n",
      found.verdict == Verdict::none ? "#8a8f98" : accent, points, x(found.a.first_beat),
      a_box.top - 6, x(found.a.end_beat), b_box.right() + 6, y(found.b.first_beat),
      y(found.b.end_beat));
}

std::string legend_line(double y, std::string_view letter, const Track& track,
                        const Excerpt& shown) {
  const std::string caption = shown.caption();
  return svg_text(24, y, letter, "class='name' font-weight='bold'") +
         svg_text(b_box.left, y,
                  escaped(track_text(track.id, track.title, track.artist),
                          104 - std::min<std::size_t>(caption.size(), 64)),
                  "class='name'") +
         svg_text(matrix_box.right(), y, caption, "text-anchor='end'");
}

}  // namespace

void plot(const Track& a, const Track& b, const Comparison& comparison,
          const std::filesystem::path& path) {
  const Excerpt across(a, comparison, 0);
  const Excerpt up(b, comparison, 1);
  const Alignment& found = comparison.alignment;
  const int key = (found.transpose % 12 + 12) % 12;
  std::string svg = fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {0} {1}' width='{0}' height='{1}' "
      "font-family='Helvetica,Arial,sans-serif' font-size='12' fill='#5b6472' role='img'>\n"
      "<title>{2}</title>\n"
      "<style>.name{{font-size:13px;fill:#17202e}}.pitch{{font-size:8px;text-anchor:middle}}"
      ".tick{{stroke:#5b6472}}</style>\n"
      "<rect width='{0}' height='{1}' fill='#fff'/>\n",
      picture.width, picture.height, verdict_text(found.verdict));
  svg += svg_text(24, 36, verdict_text(found.verdict),
                  "font-size='20' font-weight='bold' fill='#17202e'");
  svg += svg_text(24, 56, alignment_text(found), "font-size='13'");
  svg += legend_line(84, "A →", a, across) + legend_line(103, "B ↑", b, up);
  svg += heat_map(similarity(across.harmonies(), up.harmonies(), key), matrix_box);
  svg += a_axis(across) + b_axis(up, key) + path_marks(across, up, comparison) + "</svg>\n";
  write_output(path, OutputKind::plot, [&](const Writer& write) { write(bytes_of(svg)); });
}

}  // namespace coverseek
