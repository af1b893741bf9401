#include "runtime/progress.hpp"

#include <algorithm>

namespace adata {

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

}  // namespace adata
