#pragma once

#include <mutex>

#include "adata/task.hpp"
#include "python/binding/engine.hpp"

namespace adata::python {

/// One call from Python. One thread does its work, while another watches and may stop it.
class Call {
 public:
  explicit Call(const Owned<Runtime>& runtime);

  /// Runs `work(task)` in the engine.
  template <class Work>
  auto run(Work work) {
    return in_engine([&] { return work(*task_); });
  }

  /// Lets go of the threads and the files. The summary stays.
  void end() { task_.reset(); }
  void stop() { stop_ = 1; }

  /// The element in hand, and the fraction of all work done.
  std::pair<std::string, double> progress() const;
  const Summary& summary() const { return summary_; }

 private:
  Controls controls();

  std::atomic<int> stop_ = 0;
  mutable std::mutex mutex_;
  std::pair<std::string, double> progress_;
  Owned<Task> task_;
  Summary summary_;
};

/// With options spelled as keyword arguments.
nb::str to_message(std::string_view message);

/// The fields of adatakit.Note.
nb::tuple to_note(const Note& note);

/// The facts as a dict, and a list of the notes.
nb::tuple to_summary(const Summary& summary);

}  // namespace adata::python
