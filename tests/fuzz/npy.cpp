#include "base/npy.hpp"

#include "coverseek/track.hpp"
#include "target.hpp"

void read_input(coverseek::Bytes bytes) {
  const coverseek::NpyMatrix array(bytes);
  coverseek::Matrix<double> values(array.rows(), array.columns());
  for (std::size_t i = 0; i < values.values().size(); ++i) {
    values.values()[i] = array(i / array.columns(), i % array.columns());
  }
  coverseek::to_beats(values);
}
