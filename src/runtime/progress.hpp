#pragma once

#include <functional>
#include <string>

namespace adata {

/// Turns the progress of each step into that of the whole. Weights are in any one unit.
class Progress {
 public:
  using Listener = std::function<void(const std::string& element, double fraction)>;

  explicit Progress(Listener listener = {}) : listener_(std::move(listener)) {}

  void expect(double total_weight);
  void begin_step(std::string element, double weight);
  void step_reached(double fraction) const;

 private:
  Listener listener_;
  std::string element_;
  double total_ = 0;
  double before_step_ = 0;
  double step_ = 0;
};

}  // namespace adata
