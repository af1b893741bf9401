#include "adata/base/context.hpp"

#include <algorithm>

#include "adata/base/error.hpp"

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
  std::error_code reported_on_first_use;
  return std::filesystem::temp_directory_path(reported_on_first_use);
}

}  // namespace

void Progress::expect(double total_weight) {
  total_ = total_weight;
  before_step_ = step_ = 0;
}

void Progress::begin_step(std::string element, double weight) {
  element_ = std::move(element);
  before_step_ += step_;
  step_ = weight;
  step_reached(0);
}

void Progress::step_reached(double fraction) const {
  if (!listener_ || total_ <= 0) return;
  listener_(element_, std::min(1.0, (before_step_ + fraction * step_) / total_));
}

Context::Context(const Resources& resources)
    : resources_(resources),
      threads_(threads_for(resources)),
      memory_(resources.memory > 0 ? resources.memory : threads_ * kDefaultMemoryPerThread),
      progress_(resources),
      scratch_(scratch_folder_for(resources)),
      pool_(threads_ - 1) {}

void Context::check_cancelled() const {
  if (cancelled()) throw Cancelled();
}

}  // namespace adata
