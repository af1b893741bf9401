#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <string>

#include "adata/base/file.hpp"
#include "adata/base/input_watch.hpp"
#include "adata/base/pool.hpp"
#include "adata/base/report.hpp"

namespace adata {

/// What an operation may use. None of it changes the bytes written.
struct Resources {
  /// Threads in all, the caller's included. 0: the cores that this process may use.
  unsigned threads = 0;
  /// Bytes for data in flight. More makes larger slabs and faster transposition. 0: 48 MiB a
  /// thread.
  std::size_t memory = 0;
  /// Where data that exceeds `memory` spills. Empty: the system's temporary folder.
  Path scratch_folder;
  /// Work throws Cancelled soon after this turns non-zero. A signal handler may set it.
  const std::atomic<int>* stop = nullptr;
  /// Told, on the calling thread, which element is in hand and the fraction of all work done.
  std::function<void(const std::string& element, double fraction)> on_progress;
};

/// Turns the progress of each step into that of the whole. Weights are in any one unit.
class Progress {
 public:
  explicit Progress(const Resources& resources) : listener_(resources.on_progress) {}

  void expect(double total_weight);
  void begin_step(std::string element, double weight);
  void step_reached(double fraction) const;

 private:
  std::function<void(const std::string&, double)> listener_;
  std::string element_;
  double total_ = 0;
  double before_step_ = 0;
  double step_ = 0;
};

/// The shared state of one operation. It must outlive every Dataset opened with it.
class Context {
 public:
  explicit Context(const Resources& resources = {});

  /// As they were given.
  const Resources& resources() const { return resources_; }
  unsigned threads() const { return threads_; }

  /// Jobs that one queue keeps in flight: two a thread, so that none idles while results drain.
  std::size_t window() const { return 2 * std::size_t{threads_}; }

  /// The most data that one job should yield. Half the budget is left for the jobs' working space.
  std::size_t slab_bytes() const { return memory_ / (2 * window()); }

  bool cancelled() const {
    return resources_.stop != nullptr && resources_.stop->load(std::memory_order_relaxed) != 0;
  }
  void check_cancelled() const;

  Pool& pool() { return pool_; }
  Scratch& scratch() { return scratch_; }
  Report& report() { return report_; }
  InputWatch& inputs() { return inputs_; }
  Progress& progress() { return progress_; }

 private:
  Resources resources_;
  unsigned threads_;
  std::size_t memory_;
  Report report_;
  InputWatch inputs_;
  Progress progress_;
  Scratch scratch_;
  Pool pool_;
};

}  // namespace adata
