#include <cstdint>
#include <cstdlib>

#include "targets.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const char* const target = std::getenv("ADATA_FUZZ_TARGET");
  adata::test::fuzz(target != nullptr ? target : "", {reinterpret_cast<const char*>(data), size});
  return 0;
}
