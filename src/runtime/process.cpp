#include "runtime/process.hpp"

#include <atomic>

namespace adata {
namespace {

std::atomic<ProcessObserver*> owner_of_process = nullptr;

}  // namespace

void own_process(ProcessObserver& observer) {
  ProcessObserver* none = nullptr;
  require(owner_of_process.compare_exchange_strong(none, &observer), "one owner of the process");
}

ProcessObserver* process_owner() { return owner_of_process; }

TemporaryPath::TemporaryPath(Path path) : path_(std::move(path)) {
  if (ProcessObserver* owner = process_owner()) owner->temporary_made(path_);
}

TemporaryPath::~TemporaryPath() {
  if (ProcessObserver* owner = process_owner()) owner->temporary_removed(path_);
}

}  // namespace adata
