#pragma once

// The steps of backend/plan.hpp, apart from their matrix products. Each row of a matrix is a
// vector, and is changed in place.

#include "kernels/stream.hpp"

namespace coverseek::gpu {

/// Applies the step `Normalize`.
void normalize(const Stream& stream, DeviceMatrix<float> vectors, DeviceSpan<const float> weights,
               float gain);
void scale(const Stream& stream, DeviceMatrix<float> vectors, DeviceSpan<const float> factors);
void subtract(const Stream& stream, DeviceMatrix<float> vectors, DeviceSpan<const float> mean);

void squared_lengths(const Stream& stream, DeviceMatrix<const float> vectors,
                     DeviceSpan<float> squares);

/// Turns each product a·b into ‖a − b‖, given ‖a‖² for each row and ‖b‖² for each column.
void products_to_distances(const Stream& stream, DeviceMatrix<float> products,
                           DeviceSpan<const float> row_squares,
                           DeviceSpan<const float> column_squares);

}  // namespace coverseek::gpu
