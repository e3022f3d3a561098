#include "base/safetensors.hpp"

#include "support/fixtures.hpp"

namespace coverseek {
namespace {

TEST(Safetensors, SizesAreWholeNumbers) {
  const auto parsing = [](const char* shape, const char* offsets) {
    return [=] {
      const std::string header = fmt::format(
          R"({{"x":{{"dtype":"F32","shape":[{}],"data_offsets":[{}]}}}})", shape, offsets);
      const std::uint64_t length[] = {header.size()};
      const std::string file = std::string(text_in(bytes_of(length))) + header + "data";
      Safetensors::parse(bytes_of(file));
    };
  };
  EXPECT_NO_THROW(parsing("1", "0,4")());
  EXPECT_THAT(parsing("5e71", "0,4"), fails_with("not a whole number"));
  EXPECT_THAT(parsing("-1", "0,4"), fails_with("not a whole number"));
  EXPECT_THAT(parsing("1", "0,4.5"), fails_with("not a whole number"));
  EXPECT_THAT(parsing("1", "0"), fails_with("two offsets"));
}

}  // namespace
}  // namespace coverseek
