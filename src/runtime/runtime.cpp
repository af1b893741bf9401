#include "adata/runtime.hpp"

#include <algorithm>

#include "runtime/pool.hpp"
#include "runtime/scratch.hpp"

namespace adata {
namespace {

constexpr std::size_t kDefaultMemoryPerThread = 48 * kMiB;
constexpr std::size_t kLeastMemoryPerThread = 8 * kMiB;

/// Threads that the memory budget could not keep fed are not started.
unsigned threads_for(const Resources& resources) {
  const unsigned wanted = resources.threads > 0 ? resources.threads : available_cores();
  if (resources.memory == 0) return wanted;
  return static_cast<unsigned>(
      std::clamp<std::size_t>(resources.memory / kLeastMemoryPerThread, 1, wanted));
}

Path scratch_folder_for(const Resources& resources) {
  if (!resources.scratch_folder.empty()) return resources.scratch_folder;
  std::error_code failure;
  const Path temporary = std::filesystem::temp_directory_path(failure);
  // A cluster's TMPDIR often names a folder that only some of its machines have.
  return failure ? "." : temporary;
}

}  // namespace

std::string version() { return ADATA_VERSION; }

Runtime::Runtime(const Resources& resources)
    : scratch_(std::make_unique<Scratch>(scratch_folder_for(resources))),
      pool_(std::make_unique<Pool>(threads_for(resources) - 1)),
      threads_(pool_->workers() + 1),
      memory_(resources.memory > 0 ? resources.memory : threads_ * kDefaultMemoryPerThread) {}

Runtime::~Runtime() = default;

}  // namespace adata
