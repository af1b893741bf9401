#include "formats/anndata/encoder.hpp"
#include "store/hdf5/hdf5.hpp"
#include "support.hpp"

namespace adata::test {

// 400 x 1000 ones span two chunks, so the limit is met before, within and after the first.
TEST(SparseEncoder, WidensBothIndexArraysPastTheLimit) {
  constexpr Index kRows = 400;
  constexpr Index kColumns = 1000;
  constexpr Index kEntries = kRows * kColumns;
  const Values ones = repeated(one_value(DType::UInt8, 1), kEntries);
  std::vector<std::int32_t> columns(kEntries);
  for (Index i = 0; i < kEntries; ++i) columns[i] = static_cast<std::int32_t>(i % kColumns);
  const Values narrow = Values::of(DType::Int32, columns);
  const Values wide = cast(narrow, DType::Int64);
  const SparsePtr matrix = sparsified(in_memory(ones, {kRows, kColumns}), Axis::Rows);

  for (const Index limit : {Index{10}, Index{350'000}, kEntries - 1, kEntries}) {
    const TemporaryFolder folder;
    Task task({.threads = 1, .memory = kMiB});
    StoreWriter store(create_hdf5(folder / "x.h5ad", Compression::Default, task), task);
    store.backend().add_group("X", {});
    anndata::encode_sparse("X", *matrix, store, limit);
    store.close();

    const NodePtr x = open_hdf5(folder / "x.h5ad", task)->require("X");
    const auto read = [&](const char* name) { return x->require(name)->array()->read_all(); };
    const Values& indices = limit < kEntries ? wide : narrow;
    const Values pointers = read("indptr");
    EXPECT_TRUE(read("indices") == indices);
    EXPECT_TRUE(read("data") == ones);
    EXPECT_EQ(pointers.dtype(), indices.dtype());
    EXPECT_EQ(to_vector<Index>(cast(pointers, DType::Int64)).back(), kEntries);
  }
}

TEST(SparseEncoder, ReusesTheRoomOfWhatItStartsAgain) {
  const SparsePtr matrix = sparsified(
      in_memory(repeated(one_value(DType::UInt8, 1), 3'000'000), {3000, 1000}), Axis::Rows);
  const auto size_with = [&](Index limit) {
    const TemporaryFolder folder;
    Task task({.threads = 2, .memory = 16 * kMiB});
    StoreWriter store(create_hdf5(folder / "x.h5ad", Compression::None, task), task);
    store.backend().add_group("X", {});
    anndata::encode_sparse("X", *matrix, store, limit);
    store.close();
    const ArrayPtr indices = open_hdf5(folder / "x.h5ad", task)->require("X/indices")->array();
    EXPECT_EQ(to_vector<Index>(indices->read_rows({2'000'998, 2'001'001})),
              (std::vector<Index>{998, 999, 0}));
    return std::filesystem::file_size(folder / "x.h5ad");
  };
  EXPECT_LT(size_with(2'999'999), size_with(10) + 4 * kMiB);
}

}  // namespace adata::test
