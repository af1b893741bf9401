#include "formats/anndata/sparse_encoder.hpp"
#include "store/hdf5/hdf5.hpp"
#include "support.hpp"

namespace adata::test {

// 600 x 1000 ones span several chunks, so the limit is met before, within and after the first.
TEST(SparseEncoder, WidensBothIndexArraysPastTheLimit) {
  constexpr Index kRows = 600;
  constexpr Index kColumns = 1000;
  constexpr Index kEntries = kRows * kColumns;
  const std::vector<std::uint8_t> ones(kEntries, 1);
  std::vector<std::int64_t> indices;
  for (Index i = 0; i < kEntries; ++i) indices.push_back(i % kColumns);

  for (const Index limit : {Index{10}, Index{550'000}, kEntries - 1, kEntries}) {
    const TemporaryFolder folder;
    Task task({.threads = 1, .memory = kMiB});
    const SparsePtr matrix =
        sparsified(in_memory(Values::of(DType::UInt8, ones), {kRows, kColumns}), Axis::Rows);
    StoreWriter store(create_hdf5(folder / "x.h5ad", Compression::Default), task);
    store.backend().add_group("X", {});
    anndata::encode_sparse("X", *matrix, store, limit);
    store.close();

    const NodePtr x = open_hdf5(folder / "x.h5ad", task)->require("X");
    const DType expected = limit < kEntries ? DType::Int64 : DType::Int32;
    EXPECT_EQ(x->require("indices")->array()->dtype(), expected);
    EXPECT_EQ(x->require("indptr")->array()->dtype(), expected);
    const auto read = [&](const char* name) {
      return to_vector<std::int64_t>(cast(x->require(name)->array()->read_all(), DType::Int64));
    };
    EXPECT_TRUE(read("indices") == indices);
    EXPECT_TRUE(read("data") == std::vector<std::int64_t>(kEntries, 1));
    EXPECT_EQ(read("indptr").back(), kEntries);
  }
}

}  // namespace adata::test
