#include "adata/load.hpp"

#include "ops/loader.hpp"
#include "support.hpp"

namespace adata::test {
namespace {

const CompressedMatrix::Parts& parts_in(const Element& matrix) {
  return dynamic_cast<const CompressedMatrix&>(**matrix.as<SparsePtr>()).parts();
}

Element load_one(const Element& element, Task& task, Index most_entries = kMaxAxisLength) {
  Loader loader(task, most_entries);
  Element held = loader.load("X", element);
  loader.finish();
  return held;
}

RC_GTEST_PROP(Loader, GivesTheSameMatrixWithIndicesWideEnough, ()) {
  Task task(pick_resources());
  const ArrayPtr dense = pick_matrix({pick(0, 60), pick(0, 60)}, pick_real_dtype());
  const SparsePtr sparse = sparsified(dense, pick_axis());
  const Index limit = pick(0, 2000);
  // The first is gathered from blocks, and the second is read from lists of known length.
  const Element gathered = load_one(sparse, task, limit);
  for (const Element& held : {gathered, load_one(gathered, task, limit)}) {
    RC_ASSERT(scanned(**held.as<SparsePtr>(), task) == scanned(*sparse, task));
    const auto& [data, indices, indptr] = parts_in(held);
    RC_ASSERT(indices->dtype() == (data->length() > limit ? DType::Int64 : DType::Int32));
    RC_ASSERT(indptr->dtype() == indices->dtype());
  }
}

TEST(Loader, PlacesTilesThatAreNoWholeRows) {
  Task task({.threads = 2});
  const Shape shape{1500, 900};
  const ArrayPtr numbers = in_memory(row_numbers(volume(shape))->read_all(), shape);
  const ArrayPtr tiled =
      computed(DType::Int64, shape, {1000, 7}, [&](const Box& box) { return numbers->read(box); });
  EXPECT_EQ(std::get<ArrayPtr>(load_one(tiled, task))->read_all(), numbers->read_all());
}

}  // namespace
}  // namespace adata::test
