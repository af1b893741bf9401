#include "python/binding/engine.hpp"

#include <atomic>
#include <mutex>

namespace adata::python {
namespace {

/// Held from before a fork until after it, so that no further thread enters.
std::mutex turnstile;
std::atomic<int> threads_inside = 0;
/// Python may collect an object, and so enter again, at almost any time.
thread_local int depth = 0;

void before_fork() {
  const nb::gil_scoped_release released;
  turnstile.lock();
  ++depth;
  for (int inside = threads_inside; inside != 0; inside = threads_inside)
    threads_inside.wait(inside);
}

void after_fork() {
  --depth;
  turnstile.unlock();
}

}  // namespace

InEngine::InEngine() {
  if (depth++ > 0) return;
  const std::scoped_lock passing(turnstile);
  ++threads_inside;
}

InEngine::~InEngine() {
  if (--depth == 0 && --threads_inside == 0) threads_inside.notify_all();
}

void guard_forks() {
  const nb::object after = nb::cpp_function(after_fork);
  nb::module_::import_("os").attr("register_at_fork")(
      nb::arg("before") = nb::cpp_function(before_fork), nb::arg("after_in_parent") = after,
      nb::arg("after_in_child") = after);
}

}  // namespace adata::python
