#include "adata/ordered_queue.hpp"

#include <atomic>
#include <exception>
#include <utility>

#include "runtime/pool.hpp"

namespace adata {

class OrderedQueue::Slot {
 public:
  explicit Slot(Job job) : job_(std::move(job)) {}

  void run_if_unclaimed() {
    if (claimed_.test_and_set()) return;
    try {
      finish_ = job_();
    } catch (...) {
      failure_ = std::current_exception();
    }
    job_ = nullptr;
    done_.store(true);
    done_.notify_one();
  }

  bool done() const { return done_.load(); }

  Finish wait_for_result() {
    done_.wait(false);
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
    return std::exchange(finish_, nullptr);
  }

  /// Frees what the job holds here and now, as the pool may keep the slot for a while yet.
  void abandon() {
    if (claimed_.test_and_set()) done_.wait(false);
    job_ = nullptr;
    finish_ = nullptr;
  }

 private:
  Job job_;
  Finish finish_;
  std::exception_ptr failure_;
  std::atomic_flag claimed_;
  std::atomic<bool> done_ = false;
};

OrderedQueue::~OrderedQueue() {
  // Newest first, so that no worker starts a job while we wait for an older one.
  for (; !slots_.empty(); slots_.pop_back()) slots_.back()->abandon();
}

void OrderedQueue::submit(Job job) {
  task_.check_cancelled();
  auto slot = std::make_shared<Slot>(std::move(job));
  while (slots_.size() >= task_.runtime().window()) finish_oldest();
  slots_.push_back(slot);
  task_.runtime().pool().post([slot] { slot->run_if_unclaimed(); });
}

void OrderedQueue::drain() {
  while (!slots_.empty()) finish_oldest();
}

void OrderedQueue::finish_oldest() {
  task_.check_cancelled();
  const std::shared_ptr<Slot> oldest = slots_.front();
  for (const auto& slot : slots_) {
    if (oldest->done()) break;
    slot->run_if_unclaimed();
  }
  slots_.pop_front();
  if (const Finish finish = oldest->wait_for_result()) finish();
}

}  // namespace adata
