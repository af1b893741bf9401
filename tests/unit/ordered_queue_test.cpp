#include "adata/ordered_queue.hpp"

#include <numeric>

#include "support.hpp"

namespace adata::test {

RC_GTEST_PROP(OrderedQueue, FinishesInOrderWithBoundedJobsInFlight, ()) {
  Task task({.threads = static_cast<unsigned>(pick(1, 6))});
  std::vector<Index> expected(pick(0, 200));
  std::iota(expected.begin(), expected.end(), 0);
  std::vector<Index> finished;
  OrderedQueue queue(task);
  for (const Index job : expected) {
    queue.submit([&finished, job] {
      if (job % 3 == 0) std::this_thread::yield();
      return [&finished, job] { finished.push_back(job); };
    });
    RC_ASSERT(job + 1 - std::ssize(finished) <= Index(task.runtime().window()));
  }
  queue.drain();
  RC_ASSERT(finished == expected);
}

TEST(OrderedQueue, ThrowsTheEarliestFailure) {
  Task task({.threads = 4});
  const std::string message = error_from([&] {
    OrderedQueue queue(task);
    for (int job = 0; job < 50; ++job) {
      queue.submit([job]() -> OrderedQueue::Finish {
        if (job >= 7) throw Error(Code::BadValue, std::to_string(job));
        return nullptr;
      });
    }
    queue.drain();
  });
  EXPECT_EQ(message, "7.");
}

TEST(OrderedQueue, NestsWithoutDeadlock) {
  Task task({.threads = 2});
  int total = 0;
  OrderedQueue outer(task);
  for (int i = 0; i < 20; ++i) {
    outer.submit([&] {
      int count = 0;
      OrderedQueue inner(task);
      for (int j = 0; j < 20; ++j) inner.submit([&] { return [&] { ++count; }; });
      inner.drain();
      return [&total, count] { total += count; };
    });
  }
  outer.drain();
  EXPECT_EQ(total, 400);
}

TEST(OrderedQueue, StopsWhenAsked) {
  const std::atomic<int> stop = 1;
  Task task(Resources{}, {.stop = &stop});
  OrderedQueue queue(task);
  EXPECT_THROW(queue.submit([] { return nullptr; }), Cancelled);
}

}  // namespace adata::test
