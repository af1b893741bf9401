#include "support.hpp"

namespace adata::test {

RC_GTEST_PROP(SparseViews, AnyChainHoldsTheSameMatrix, ()) {
  Task task(pick_resources());
  ArrayPtr model = pick_matrix({pick(0, 90), pick(0, 90)}, pick_real_dtype());
  SparsePtr matrix = sparsified(model, pick_axis());
  for (Index steps = pick(0, 3); steps > 0; --steps) {
    if (pick(0, 1) == 0) {
      matrix = reoriented(matrix, pick_axis());
    } else {
      matrix = transposed(matrix);
      model = transposed(model);
    }
  }
  RC_ASSERT(scanned(*matrix, task) == to_vector<double>(cast(model->read_all(), DType::Float64)));
  const Box box = pick_box(model->shape());
  RC_ASSERT(densified(matrix, task)->read(box) == model->read(box));
}

RC_GTEST_PROP(SparseViews, RepeatedTripletsAddUp, ()) {
  Task task(pick_resources());
  const Shape shape{pick(1, 30), pick(1, 30)};
  std::mt19937 random(pick(0, 1000));
  std::vector<std::int64_t> rows(pick(0, 5000));
  std::vector<std::int64_t> columns;
  std::vector<double> weights;
  std::vector<double> expected(volume(shape));
  for (auto& row : rows) {
    row = random() % shape[0];
    columns.push_back(random() % shape[1]);
    weights.push_back(1.0 / (1 + random() % 1000));
    expected[row * shape[1] + columns.back()] += weights.back();
  }
  const SparsePtr matrix = from_triplets(in_memory(Values::of(DType::Int64, rows)),
                                         in_memory(Values::of(DType::Int64, columns)),
                                         in_memory(Values::of(DType::Float64, weights)), shape);
  RC_ASSERT(scanned(*merged(matrix), task) == expected);
}

TEST(SparseBlock, RefusesASumThatOverflows) {
  SparseBlock block{{0, 1}, {0, 2}, {}, Values::of<std::uint8_t>(DType::UInt8, {200, 100})};
  append(block.indices, std::vector<std::int32_t>{4, 4});
  EXPECT_THAT(error_from([&] { make_canonical(block); }), testing::HasSubstr("more than uint8"));
}

}  // namespace adata::test
