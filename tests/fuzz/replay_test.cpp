#include "../unit/support.hpp"
#include "core/file.hpp"
#include "store/hdf5/chunk_tree.hpp"
#include "targets.hpp"

namespace adata::test {

TEST(FuzzInputs, SeedsAndFindingsAreParsedOrRefused) {
  int count = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(ADATA_FUZZ_INPUTS)) {
    if (!entry.is_regular_file()) continue;
    const std::string target = entry.path().parent_path().filename();
    EXPECT_NO_THROW(fuzz(target, as_text(extent_of_file(entry.path()).read_all()))) << entry.path();
    ++count;
  }
  EXPECT_GE(count, 8);
}

TEST(FuzzInputs, TheChunkIndexSeedsAreSoundTrees) {
  for (const char* seed : {"header_1", "header_2"}) {
    const Extent file = extent_of_file(Path(ADATA_FUZZ_INPUTS) / "chunk_index" / seed);
    const ChunkLocator locate = hdf5::locator_from_tree(file, 0, {40, 40}, {10, 10});
    EXPECT_EQ(locate({30, 10}).value().bytes.size, 4U);
    EXPECT_FALSE(locate({20, 0}));
  }
}

}  // namespace adata::test
