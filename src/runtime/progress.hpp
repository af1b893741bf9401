#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <utility>

namespace adata {

/// Turns the progress of each step into that of the whole. Weights are in any one unit.
class Progress {
 public:
  using Listener = std::function<void(const std::string& element, double fraction)>;

  explicit Progress(Listener listener = {}) : listener_(std::move(listener)) {}

  /// While one lives, its thread reports nothing, so it may do whole steps beside other threads.
  class Muted {
   public:
    Muted() : was_muted_(std::exchange(is_muted(), true)) {}
    Muted(const Muted&) = delete;
    Muted& operator=(const Muted&) = delete;
    ~Muted() { is_muted() = was_muted_; }

   private:
    bool was_muted_;
  };

  void expect(double total_weight) {
    if (is_muted()) return;
    total_ = total_weight;
    before_step_ = step_ = 0;
  }

  void begin_step(std::string element, double weight) {
    if (is_muted()) return;
    element_ = std::move(element);
    before_step_ += step_;
    step_ = weight;
    step_reached(0);
  }

  void step_reached(double fraction) const {
    if (is_muted() || !listener_ || total_ <= 0) return;
    listener_(element_, std::min(1.0, (before_step_ + fraction * step_) / total_));
  }

 private:
  static bool& is_muted() {
    thread_local bool muted = false;
    return muted;
  }

  Listener listener_;
  std::string element_;
  double total_ = 0;
  double before_step_ = 0;
  double step_ = 0;
};

}  // namespace adata
