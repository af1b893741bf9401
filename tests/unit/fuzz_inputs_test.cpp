#include "../fuzz/targets.hpp"
#include "support.hpp"
#include "core/file.hpp"

namespace adata::test {

TEST(FuzzInputs, SeedsAndFindingsAreParsedOrRefused) {
  int count = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(ADATA_FUZZ_INPUTS)) {
    if (!entry.is_regular_file()) continue;
    const std::string target = entry.path().parent_path().filename();
    EXPECT_NO_THROW(fuzz(target, as_text(extent_of_file(entry.path()).read_all()))) << entry.path();
    ++count;
  }
  EXPECT_GE(count, 7);
}

}  // namespace adata::test
