#pragma once

#include "adata/base/context.hpp"
#include "adata/cli/terminal.hpp"

namespace adata::cli {

/// A command's Context, tied to the process: signals stop it, and a terminal shows its progress.
class Session {
 public:
  /// With an output, data spills beside it unless the user chose a place.
  explicit Session(Resources resources = {}, bool quiet = true, const Path& output = {});

  Context& context() { return context_; }
  const Resources& resources() const { return context_.resources(); }

  /// Call before printing.
  void end_progress() { bar_.erase(); }

 private:
  ProgressBar bar_;
  Context context_;
};

}  // namespace adata::cli
