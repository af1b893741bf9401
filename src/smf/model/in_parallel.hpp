#pragma once

#include "adata/ordered_queue.hpp"
#include "runtime/progress.hpp"

namespace adata::smf {

/// Runs `work(i)` for each i below `count` on all threads, and gives `take` the results in order on
/// this thread. It counts as the progress of the current step.
template <class Work, class Take>
void in_parallel(std::size_t count, Task& task, const Work& work, const Take& take) {
  OrderedQueue queue(task);
  for (std::size_t i = 0; i < count; ++i) {
    queue.submit([&, i]() -> OrderedQueue::Finish {
      return [&, result = work(i)]() mutable { take(std::move(result)); };
    });
    task.progress().step_reached(static_cast<double>(i) / static_cast<double>(count));
  }
  queue.drain();
}

/// The same for work that keeps its own results.
template <class Work>
void in_parallel(std::size_t count, Task& task, const Work& work) {
  const auto without_result = [&](std::size_t i) {
    work(i);
    return nullptr;
  };
  in_parallel(count, task, without_result, [](std::nullptr_t) {});
}

}  // namespace adata::smf
