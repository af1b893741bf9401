#pragma once

#include <deque>
#include <functional>
#include <memory>

#include "adata/task.hpp"

namespace adata {

/// The one form of parallelism: jobs run on any thread, and what they leave to do runs on the
/// queue's own thread in the order submitted. So results never depend on the thread count.
///
/// A queue holds at most Runtime::window() jobs, which bounds memory. While it waits for the oldest
/// it runs its own unstarted jobs, so queues may be nested, and need no workers at all.
///
/// A job's exception is rethrown in its turn. Declare a queue after everything that its jobs refer
/// to: the destructor drops unstarted jobs and waits for running ones.
class OrderedQueue {
 public:
  /// The ordered half of a job. It may be empty.
  using Finish = std::function<void()>;
  using Job = std::function<Finish()>;

  explicit OrderedQueue(Task& task) : task_(task) {}
  OrderedQueue(const OrderedQueue&) = delete;
  OrderedQueue& operator=(const OrderedQueue&) = delete;
  ~OrderedQueue();

  /// May first finish earlier jobs, and so throw what they throw, or Cancelled.
  void submit(Job job);

  /// Finishes every job submitted so far.
  void drain();

 private:
  class Slot;

  void finish_oldest();

  Task& task_;
  std::deque<std::shared_ptr<Slot>> slots_;
};

}  // namespace adata
