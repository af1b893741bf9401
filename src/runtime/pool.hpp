#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace adata {

/// The cores that this process may use: its affinity mask, capped by any cgroup CPU quota.
unsigned available_cores();

/// Worker threads that start jobs in the order posted. Use it through OrderedQueue.
class Pool {
 public:
  /// It has fewer workers if the system refuses to start so many.
  explicit Pool(unsigned workers);

  unsigned workers() const { return workers_.size(); }

  /// With no workers the job is dropped, so its poster must be ready to do the work itself.
  void post(std::function<void()> job);

 private:
  void work(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::deque<std::function<void()>> jobs_;
  std::vector<std::jthread> workers_;
};

}  // namespace adata
