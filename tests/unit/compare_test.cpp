#include "model/algorithms/compare.hpp"

#include "support.hpp"

namespace adata::test {

RC_GTEST_PROP(FirstDifference, FindsOnePlantedChangeInAnyLayout, ()) {
  Task task(pick_resources());
  const Shape shape{pick(1, 60), pick(1, 60)};
  const auto in_any_layout = [&](const Values& values) -> Element {
    const ArrayPtr array =
        in_memory(cast(values, *rc::gen::element(DType::Int64, DType::Float32)), shape);
    if (pick(0, 2) == 0) return array;
    return sparsified(array, pick(0, 1) == 0 ? Axis::Rows : Axis::Columns);
  };
  Values values = pick_values(DType::Int32, volume(shape), pick(0, 100));
  const Element original = in_any_layout(values);
  RC_ASSERT(!first_difference(original, in_any_layout(values), {}, task));

  const Index at = pick(0, volume(shape) - 1);
  values.as<std::int32_t>()[at] -= 1;
  const Element changed = in_any_layout(values);
  const Shape expected{at / shape[1], at % shape[1]};
  RC_ASSERT(first_difference(original, changed, {}, task).value().position == expected);
  RC_ASSERT(!first_difference(original, changed, {.absolute = 1}, task));
}

TEST(FirstDifference, DoesNotRoundLargeIntegers) {
  Task task;
  const ArrayPtr exact = int_scalar((Index{1} << 53) + 1);
  EXPECT_TRUE(first_difference(exact, cast(exact, DType::Float64), {}, task));
}

}  // namespace adata::test
