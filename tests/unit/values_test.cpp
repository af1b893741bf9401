#include <cmath>

#include "model/algorithms/nonzero.hpp"
#include "support.hpp"

namespace adata::test {

TEST(DType, PromotesAsNumPyDoes) {
  EXPECT_EQ(common_type(DType::Bool, DType::UInt8), DType::UInt8);
  EXPECT_EQ(common_type(DType::UInt8, DType::Int8), DType::Int16);
  EXPECT_EQ(common_type(DType::Int64, DType::UInt32), DType::Int64);
  EXPECT_EQ(common_type(DType::Int8, DType::UInt64), DType::Float64);
  EXPECT_EQ(common_type(DType::Float32, DType::UInt16), DType::Float32);
  EXPECT_EQ(common_type(DType::Float32, DType::Int32), DType::Float64);
}

TEST(Values, PrintsNumbersAsPythonDoes) {
  EXPECT_THAT(
      to_text(Values::of<double>(DType::Float64, {1, 0.1, 1e16, 1e-5, NAN, -INFINITY})).strings(),
      testing::ElementsAre("1.0", "0.1", "1e+16", "1e-05", "nan", "-inf"));
  EXPECT_THAT(to_text(Values::of<std::int8_t>(DType::Int8, {-128, 65})).strings(),
              testing::ElementsAre("-128", "65"));
}

TEST(FindNonzero, KeepsNanAndDropsNegativeZero) {
  std::vector<float> numbers(130, -0.0F);
  numbers[3] = numbers[129] = NAN;
  numbers[64] = std::numeric_limits<float>::denorm_min();
  Buffer<std::uint32_t> positions;
  find_nonzero(Values::of(DType::Float32, numbers), positions);
  EXPECT_THAT(positions, testing::ElementsAre(3, 64, 129));
}

RC_GTEST_PROP(FindNonzero, AgreesWithAPlainLoop, ()) {
  const Values values = pick_values(pick_real_dtype(), pick(0, 20'000), pick(0, 100));
  const auto numbers = to_vector<double>(cast(values, DType::Float64));
  std::vector<std::uint32_t> expected;
  for (std::uint32_t i = 0; i < numbers.size(); ++i) {
    if (numbers[i] != 0) expected.push_back(i);
  }
  Buffer<std::uint32_t> positions;
  find_nonzero(values, positions);
  RC_ASSERT(std::ranges::equal(positions, expected));
}

RC_GTEST_PROP(InMemory, ReadsAnyBox, ()) {
  const Shape shape{pick(0, 5), pick(0, 5), pick(0, 5)};
  const Values values = pick_values(DType::Int32, volume(shape), 100);
  const Box box = pick_box(shape);
  std::vector<std::int32_t> expected;
  for (Index i = box.along(0).begin; i < box.along(0).end; ++i) {
    for (Index j = box.along(1).begin; j < box.along(1).end; ++j) {
      for (Index k = box.along(2).begin; k < box.along(2).end; ++k) {
        expected.push_back(values.as<std::int32_t>()[(i * shape[1] + j) * shape[2] + k]);
      }
    }
  }
  RC_ASSERT(to_vector<std::int32_t>(in_memory(values, shape)->read(box)) == expected);
}

}  // namespace adata::test
