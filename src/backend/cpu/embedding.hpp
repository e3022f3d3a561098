#pragma once

// The SIMD kernels that embed a track, in the order in which they run. `multiply` comes between
// `quantize` and `shrink`. A grid has a row for each window, and zeros in the padding of its rows.

#include <cstdint>
#include <span>
#include <vector>

#include "backend/cpu/grid.hpp"
#include "backend/plan.hpp"
#include "coverseek/track.hpp"

namespace coverseek::cpu {

/// The tables of a plan's sliding Fourier transform.
struct Fourier {
  explicit Fourier(const Plan& plan);

  std::size_t window;
  std::size_t hop;
  std::vector<float> powers;
  Grid<float> cosines;  ///< of 2π·n·t / window, for beat n and time frequency t
  Grid<float> sines;
};

/// Fills `magnitudes` with windows × distinct coefficients. From one window to the next, the
/// transform gains a beat and loses one. Each beat keeps the phase of its place in the track, as a
/// common phase does not change a magnitude. So the sums are never rotated, and rounding errors add
/// up as a random walk instead of compounding.
void fourier_magnitudes(const Fourier& fourier, Chroma chroma, Grid<float>& magnitudes);

/// Applies the step `Normalize` to each row. `weights` has one row.
void normalize(Grid<float>& rows, const Grid<float>& weights, float gain);

/// Subtracts `mean` from each row, and splits the result into a length and an int16 unit vector.
void quantize(const Grid<float>& rows, const Grid<float>& mean, Grid<std::int16_t>& directions,
              std::span<float> lengths);

/// Multiplies each of `products` (windows × `column_block` atoms) by the scales of its row and its
/// column, moves it toward zero by `knee`, and adds each row's sum of squares to `energies`.
void shrink(Grid<float>& products, const float* row_scales, const float* column_scales, float knee,
            std::span<float> energies);

/// How close a median is to the exact one.
enum class Precision : std::uint8_t {
  coarse,  ///< within 2⁻¹⁶ of its column's largest magnitude, which is enough for int16 products
  fine,    ///< within 2⁻¹⁶ of the gap between the two middle values, at twice the cost
};

/// Writes the median, mean or maximum of each column of `windows`, padding included, to `pooled`.
/// Each row is first multiplied by its factor. `keys` is scratch space.
void pool_columns(const Grid<float>& windows, std::span<const float> factors, Pool pool,
                  Precision precision, Grid<std::int16_t>& keys, float* pooled);

}  // namespace coverseek::cpu
