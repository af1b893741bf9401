#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace adata::cli {

/// Thrown when whoever reads our standard output has stopped, which is no failure.
struct OutputClosed : std::exception {};

/// To standard output.
void print_data(std::string_view text);

/// One line to standard error.
void print_message(std::string_view line);

/// A bar with the time left, drawn on standard error if that is a terminal, and erased at the end.
class ProgressBar {
 public:
  explicit ProgressBar(bool wanted);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { erase(); }

  void show(const std::string& element, double fraction);
  void erase();

 private:
  using Clock = std::chrono::steady_clock;

  bool enabled_;
  bool drawn_ = false;
  Clock::time_point started_;
  Clock::time_point last_drawn_;
};

}  // namespace adata::cli
