#include "adata/selection.hpp"

#include "adata/load.hpp"
#include "model/views/stacked.hpp"
#include "support.hpp"

namespace adata::test {
namespace {

/// A matrix as plain numbers, which the views are checked against.
using Rows = std::vector<std::vector<double>>;

Rows rows_in(const Array& array) {
  Rows rows;
  for (Index row = 0; row < array.length(); ++row)
    rows.push_back(to_vector<double>(cast(array.read_rows({row, row + 1}), DType::Float64)));
  return rows;
}

std::vector<double> part_of(const Rows& rows, const Box& box) {
  std::vector<double> values;
  for (Index row = box.start[0]; row < box.along(0).end; ++row)
    values.insert(values.end(), rows[row].begin() + box.start[1],
                  rows[row].begin() + box.along(1).end);
  return values;
}

/// Ascending or in any order, with or without repeats and gaps.
Selection pick_selection(Index length) {
  std::mt19937 random(pick(0, 1 << 30));
  const bool ascending = pick(0, 1) == 0;
  const bool gaps = pick(0, 1) == 0;
  std::vector<std::int32_t> positions;
  for (Index i = 0; i < length; ++i) {
    if (random() % 3 > 0)
      positions.push_back(static_cast<std::int32_t>(ascending ? i : random() % length));
    if (gaps && random() % 5 == 0) positions.push_back(Selection::kGap);
  }
  return {std::move(positions), length};
}

template <class T>
std::vector<T> chosen(const std::vector<T>& items, const Selection& selection, const T& gap) {
  std::vector<T> result;
  for (Index i = 0; i < selection.size(); ++i)
    result.push_back(selection[i] == Selection::kGap ? gap : items[selection[i]]);
  return result;
}

void check_against(const Rows& model, const Array& dense, const SparsePtr& sparse, Task& task) {
  RC_ASSERT(dense.length() == std::ssize(model) && sparse->shape() == dense.shape());
  const Box box = pick_box(dense.shape());
  RC_ASSERT(to_vector<double>(cast(dense.read(box), DType::Float64)) == part_of(model, box));
  RC_ASSERT(scanned(*merged(sparse), task) == part_of(model, whole(dense.shape())));
}

/// The matrix as three lists that can be read only in whole grains, as stored ones are.
SparsePtr as_lists(const SparsePtr& matrix, Index grain, Task& task) {
  const Dataset held = loaded({.x = matrix,
                               .obs = {.index = positions_as_names(matrix->shape()[0])},
                               .var = {.index = positions_as_names(matrix->shape()[1])}},
                              task);
  CompressedMatrix::Parts parts =
      dynamic_cast<const CompressedMatrix&>(*std::get<SparsePtr>(*held.x)).parts();
  for (ArrayPtr* list : {&parts.data, &parts.indices}) {
    *list = computed((*list)->dtype(), (*list)->shape(), {grain},
                     [source = *list](const Box& box) { return source->read(box); });
  }
  return std::make_shared<CompressedMatrix>(parts, matrix->shape(), matrix->major());
}

RC_GTEST_PROP(Selected, FewOfManyIndicesAndAnyLinesAgreeWithTheDenseMatrix, ()) {
  Task task(pick_resources());
  const ArrayPtr dense = pick_matrix({pick(1, 40), pick(400, 900)}, pick_real_dtype());
  const auto any_column = [&] { return static_cast<std::int32_t>(pick(0, dense->shape()[1] - 1)); };
  const Selection columns({any_column(), any_column(), any_column()}, dense->shape()[1]);
  const Selection rows = pick_selection(dense->length());
  const Rows model =
      rows_in(*selected(selected(dense, Axis::Columns, columns, task), Axis::Rows, rows, task));

  const SparsePtr scan = sparsified(dense, Axis::Rows);
  for (const SparsePtr& sparse :
       {scan, as_lists(scan, 1, task), as_lists(scan, pick(2, 999), task)}) {
    const SparsePtr part = selected(selected(sparse, Axis::Columns, columns), Axis::Rows, rows);
    RC_ASSERT(scanned(*merged(part), task) == part_of(model, whole(part->shape())));
  }
}

RC_GTEST_PROP(Selected, AnyChainAgreesWithPlainIndexing, ()) {
  Task task(pick_resources());
  ArrayPtr dense = pick_matrix({pick(0, 50), pick(0, 50)}, pick_real_dtype());
  SparsePtr sparse = sparsified(dense, pick_axis());
  if (pick(0, 1) == 0) sparse = as_lists(sparse, pick(0, 1) == 0 ? 1 : pick(2, 300), task);
  Rows model = rows_in(*dense);
  for (Index steps = pick(1, 3); steps > 0; --steps) {
    const Axis axis = pick_axis();
    const Selection selection = pick_selection(dense->shape()[axis == Axis::Rows ? 0 : 1]);
    if (axis == Axis::Rows) {
      model = chosen(model, selection, std::vector<double>(dense->shape()[1]));
    } else {
      for (std::vector<double>& row : model) row = chosen(row, selection, 0.0);
    }
    dense = selected(dense, axis, selection, task);
    sparse = selected(sparse, axis, selection);
  }
  check_against(model, *dense, sparse, task);
}

// Long enough for several piles, and for reads in several pieces.
TEST(Selected, LongListsAndWideMatricesInAnyGrain) {
  Task task({.threads = 2});
  std::mt19937 random(1);
  const auto expect_positions = [&](const Shape& shape, const Shape& grain, Axis axis, Index count,
                                    bool text) {
    const std::size_t along = axis == Axis::Rows ? 0 : 1;
    const ArrayPtr held = in_memory(row_numbers(volume(shape))->read_all(), shape);
    const ArrayPtr source =
        computed(DType::Int64, shape, grain, [held](const Box& box) { return held->read(box); });
    std::vector<std::int32_t> positions(count);
    for (std::int32_t& position : positions)
      position = static_cast<std::int32_t>(random() % shape[along]);
    const ArrayPtr result =
        selected(text ? to_text(source) : source, axis, {positions, shape[along]}, task);

    const Index width = volume(shape) / shape[0];
    const Index own_width = volume(result->shape()) / result->length();
    std::vector<Index> expected(volume(result->shape()));
    for (Index i = 0; i < std::ssize(expected); ++i) {
      expected[i] = along == 0 ? positions[i / own_width] * width + i % own_width
                               : i / own_width * width + positions[i % own_width];
    }
    const Values numbers = Values::of(DType::Int64, expected);
    EXPECT_TRUE(result->read_all() == (text ? to_text(numbers) : numbers)) << describe(grain);
  };
  expect_positions({400'000}, {70'001}, Axis::Rows, 300'000, false);
  expect_positions({150'000}, {1}, Axis::Rows, 100'000, true);
  expect_positions({150'000, 3}, {1000, 1}, Axis::Rows, 900, false);
  expect_positions({900, 700}, {1, 700}, Axis::Columns, 5, false);
  expect_positions({900, 700}, {900, 3}, Axis::Columns, 300, false);
  expect_positions({900, 700}, {37, 41}, Axis::Rows, 1000, false);
}

RC_GTEST_PROP(Stacked, HoldsEachPartInTurn, ()) {
  Task task(pick_resources());
  const DType dtype = pick_real_dtype();
  const Index width = pick(0, 40);
  std::vector<ArrayPtr> dense;
  std::vector<SparsePtr> sparse;
  Rows model;
  for (Index parts = pick(1, 5); parts > 0; --parts) {
    dense.push_back(pick_matrix({pick(0, 1) * pick(0, 30), width}, dtype));
    sparse.push_back(sparsified(dense.back(), Axis::Rows));
    std::ranges::copy(rows_in(*dense.back()), std::back_inserter(model));
  }
  check_against(model, *stacked(dense), stacked(sparse), task);

  const Selection rows = pick_selection(std::ssize(model));
  check_against(chosen(model, rows, std::vector<double>(width)),
                *selected(stacked(dense), Axis::Rows, rows, task),
                selected(stacked(sparse), Axis::Rows, rows), task);
}

TEST(Views, RefuseArgumentsThatDoNotFit) {
  Task task;
  const ArrayPtr three = row_numbers(3);
  EXPECT_THROW(three->read_rows({2, 4}), std::invalid_argument);
  EXPECT_THROW(Selection({0, 3}, 3), std::invalid_argument);
  EXPECT_THROW(selected(three, Axis::Rows, Selection({0}, 4), task), std::invalid_argument);
  EXPECT_THROW(selected(three, Axis::Columns, Selection({0}, 3), task), std::invalid_argument);
  EXPECT_THROW(stacked(std::vector{three, to_text(three)}), std::invalid_argument);
  EXPECT_THROW(as_sparse(three, Axis::Rows), std::invalid_argument);
  EXPECT_THROW(in_memory(three->read_all(), {2, 2}), std::invalid_argument);
  EXPECT_THROW(permuted(side_by_side({three, three}), {1, 1}), std::invalid_argument);
  EXPECT_THROW(from_triplets(three, three, three, {3, 2})->open(task), std::invalid_argument);
  EXPECT_THROW(Values::of(DType::Int8, std::vector{1.0}), std::invalid_argument);
  EXPECT_THROW(gather(three->read_all(), std::vector<Index>{3}), std::invalid_argument);
}

}  // namespace
}  // namespace adata::test
