#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "adata/runtime.hpp"
#include "adata/summary.hpp"

namespace adata {

class InputWatch;
class PipeCopies;
class Progress;

/// How a caller watches a call and stops it. Neither is touched once the Task is destroyed.
struct Controls {
  /// Work throws Cancelled soon after this turns non-zero. A signal handler may set it.
  const std::atomic<int>* stop = nullptr;
  /// Told, on the calling thread, which element is in hand and the fraction of all work done.
  std::function<void(const std::string& element, double fraction)> on_progress;
};

/// One call of the library: its summary, its progress, and the means to stop it. Tasks are cheap,
/// and whatever is opened with one may outlive it. While the Task lives, its `stop` also stops the
/// reading of what it opened, even under another Task.
class Task {
 public:
  explicit Task(std::shared_ptr<Runtime> runtime, Controls controls = {});
  /// With a Runtime of its own.
  explicit Task(const Resources& resources = {}, Controls controls = {});
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  ~Task();

  Runtime& runtime() const { return *runtime_; }
  Summary& summary() { return summary_; }
  const Summary& summary() const { return summary_; }

  /// For the library itself: these three types are not public.
  Progress& progress() const;
  InputWatch& inputs() const { return *inputs_; }
  PipeCopies& pipes() const;

  bool cancelled() const;
  /// Throws Cancelled if it is.
  void check_cancelled() const;

  /// A part of this call that has a summary and inputs of its own. Its notes name `file`.
  std::shared_ptr<Task> apart(std::string file = {}) const;

  /// From now on the notes of `other` are this task's too, and its inputs are checked with ours.
  /// A pipe that it has read gives this call the same bytes. `other` must not follow this task.
  void follow(const Task& other);

  /// A handle with this task's runtime, summary and inputs, for a view that is read later, perhaps
  /// after the call has ended.
  std::shared_ptr<Task> kept() const;

 private:
  struct Call;

  Task(const Task& whole, Summary summary, std::shared_ptr<InputWatch> inputs);

  std::shared_ptr<Runtime> runtime_;
  std::shared_ptr<Call> call_;
  Summary summary_;
  std::shared_ptr<InputWatch> inputs_;
  bool ends_call_ = true;
};

/// A number that changes when a file, or anything in a folder, is written. It depends on paths,
/// sizes and times of modification, so machines that share the files agree on it.
std::uint64_t stamp_of(const Path& input);

}  // namespace adata
