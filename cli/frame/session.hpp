#pragma once

#include "adata/task.hpp"
#include "cli/frame/terminal.hpp"

namespace adata::cli {

/// A command's Task, tied to the process: signals stop it, and a terminal shows its progress.
class Session {
 public:
  /// With an output, data spills beside it unless the user chose a place.
  explicit Session(Resources resources = {}, bool quiet = true, const Path& output = {});

  Task& task() { return task_; }

  /// Call before printing.
  void end_progress() { bar_.erase(); }

 private:
  ProgressBar bar_;
  Task task_;
};

}  // namespace adata::cli
