#include "adata/task.hpp"

#include "runtime/input_watch.hpp"
#include "runtime/pipe_copies.hpp"
#include "runtime/progress.hpp"

namespace adata {

/// What all parts of a call share.
struct Task::Call {
  explicit Call(Controls controls)
      : stop(controls.stop), progress(std::move(controls.on_progress)) {}

  std::atomic<const std::atomic<int>*> stop;
  Progress progress;
  PipeCopies pipes;
};

Task::Task(std::shared_ptr<Runtime> runtime, Controls controls)
    : runtime_(std::move(runtime)),
      call_(std::make_shared<Call>(std::move(controls))),
      inputs_(std::make_shared<InputWatch>()) {
  require(runtime_ != nullptr, "a Runtime for each Task");
}

Task::Task(const Resources& resources, Controls controls)
    : Task(std::make_shared<Runtime>(resources), std::move(controls)) {}

Task::Task(const Task& whole, Summary summary, std::shared_ptr<InputWatch> inputs)
    : runtime_(whole.runtime_),
      call_(whole.call_),
      summary_(std::move(summary)),
      inputs_(std::move(inputs)),
      ends_call_(false) {}

Task::~Task() {
  if (!ends_call_) return;
  call_->stop = nullptr;
  call_->progress = Progress();
  call_->pipes.clear();
}

Progress& Task::progress() const { return call_->progress; }

PipeCopies& Task::pipes() const { return call_->pipes; }

bool Task::cancelled() const {
  const std::atomic<int>* stop = call_->stop.load(std::memory_order_relaxed);
  return stop != nullptr && stop->load(std::memory_order_relaxed) != 0;
}

void Task::check_cancelled() const {
  if (cancelled()) throw Cancelled();
}

std::shared_ptr<Task> Task::apart(std::string file) const {
  return std::shared_ptr<Task>(
      new Task(*this, summary_.apart(std::move(file)), std::make_shared<InputWatch>()));
}

void Task::follow(const Task& other) {
  summary_.follow(other.summary_);
  inputs_->include(other.inputs_);
  pipes().include(other.pipes());
}

std::shared_ptr<Task> Task::kept() const {
  return std::shared_ptr<Task>(new Task(*this, summary_, inputs_));
}

}  // namespace adata
