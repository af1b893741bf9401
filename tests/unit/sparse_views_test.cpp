#include "support.hpp"

namespace adata::test {
namespace {

/// Reads a matrix by `scan`, checking the order of blocks and of entries.
std::vector<double> scanned(const SparseMatrix& matrix, Task& task) {
  std::vector<double> dense(volume(matrix.shape()));
  Index next_line = 0;
  scan(*matrix.open(task), matrix.lines(), task, [&](SparseBlock read) {
    return [&, block = std::move(read)] {
      RC_ASSERT(block.lines.begin == next_line);
      const auto values = to_vector<double>(cast(block.values, DType::Float64));
      for (Index i = 0; i < block.lines.size(); ++i, ++next_line) {
        for (Index entry = block.offsets[i]; entry < block.offsets[i + 1]; ++entry) {
          const Index index = block.indices[entry];
          if (entry > block.offsets[i]) {
            RC_ASSERT(block.indices[entry - 1] < index);
          }
          dense.at(matrix.major() == Axis::Rows ? next_line * matrix.line_length() + index
                                                : index * matrix.lines() + next_line) =
              values[entry];
        }
      }
    };
  });
  RC_ASSERT(next_line == matrix.lines());
  return dense;
}

Axis pick_axis() { return pick(0, 1) == 0 ? Axis::Rows : Axis::Columns; }

ArrayPtr pick_matrix() {
  const Shape shape{pick(0, 90), pick(0, 90)};
  const ArrayPtr held =
      in_memory(pick_values(pick_real_dtype(), volume(shape), pick(0, 100)), shape);
  return computed(held->dtype(), shape, {pick(1, 70), pick(1, 70)},
                  [held](const Box& box) { return held->read(box); });
}

}  // namespace

RC_GTEST_PROP(SparseViews, AnyChainHoldsTheSameMatrix, ()) {
  Task task(pick_resources());
  ArrayPtr model = pick_matrix();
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
