#include "support/fixtures.hpp"
#include "support/property.hpp"

namespace coverseek {
namespace {

std::string with_header(const std::string& dictionary, const std::string& data) {
  return std::string("\x93NUMPY\1\0", 8) + char(dictionary.size()) + '\0' + dictionary + data;
}

TEST(Npy, WhatIsWrittenIsRead) {
  check_property(50, [] {
    Random random(any_between(0, 1000));
    const auto matrix = normal_matrix(any_between(0, 9), any_between(1, 9), random);
    const std::string bytes = npy_bytes(matrix);
    RC_ASSERT((bytes.size() - matrix.values().size_bytes()) % 64 == 0U);
    const NpyMatrix read(bytes_of(bytes));
    RC_ASSERT(read.rows() == matrix.rows());
    for (std::size_t i = 0; i < matrix.values().size(); ++i) {
      RC_ASSERT(read(i / matrix.columns(), i % matrix.columns()) == matrix.values()[i]);
    }
  });
}

TEST(Npy, BigEndianHalvesInFortranOrder) {
  const std::string bytes =
      with_header("{'descr': '>f2', 'fortran_order': True, 'shape': (2L, 2L)}",
                  std::string("\x3c\x00\xc0\x00\x00\x01\x7c\x00", 8));
  const NpyMatrix read(bytes_of(bytes));
  EXPECT_EQ(read(0, 0), 1);
  EXPECT_EQ(read(1, 0), -2);
  EXPECT_EQ(read(0, 1), 0x1p-24);
  EXPECT_EQ(read(1, 1), INFINITY);
}

TEST(Npy, EveryTruncationIsAnError) {
  const std::string bytes = npy_bytes(Matrix<float>(2, 3));
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_THROW(NpyMatrix(bytes_of(bytes).first(size)), Error) << size;
  }
}

TEST(Npy, ErrorsNameTheCause) {
  const auto reading = [](const std::string& type, const std::string& shape) {
    return [bytes = with_header(
                "{'descr': " + type + ", 'fortran_order': False, 'shape': " + shape + "}",
                std::string(64, '\0'))] { return NpyMatrix(bytes_of(bytes)).rows(); };
  };
  EXPECT_THAT(reading("'<i8'", "(2, 2)"), fails_with("type '<i8'"));
  EXPECT_THAT(reading("'|O'", "(2, 2)"), fails_with("Python objects"));
  EXPECT_THAT(reading("[('a', '<f4')]", "(2, 2)"), fails_with("records"));
  EXPECT_THAT(reading("'<f4'", "(4,)"), fails_with("not a matrix"));
  EXPECT_THAT(reading("'<f4'", "(-1, 2)"), fails_with("shape is damaged"));
  EXPECT_THAT(reading("'<f4'", "(4611686018427387904, 4)"), fails_with("truncated"));
}

}  // namespace
}  // namespace coverseek
