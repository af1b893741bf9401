#include "runtime/temporary_path.hpp"

namespace adata {
namespace {

TemporaryPath::Slots temporary_paths{};

}  // namespace

TemporaryPath::TemporaryPath(Path path) : path_(std::move(path)) {
  for (std::atomic<const char*>& slot : temporary_paths) {
    if (const char* unused = nullptr; slot.compare_exchange_strong(unused, path_.c_str())) {
      slot_ = &slot;
      return;
    }
  }
}

TemporaryPath::~TemporaryPath() {
  if (slot_ != nullptr) slot_->store(nullptr);
}

const TemporaryPath::Slots& TemporaryPath::listed() { return temporary_paths; }

}  // namespace adata
