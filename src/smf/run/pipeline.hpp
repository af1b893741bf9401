#pragma once

#include "smf/stages.hpp"

namespace adata::smf {

struct PipelineJob {
  std::vector<Path> inputs;
  Options options;
  /// Replace files that no earlier run made, or that were changed since.
  bool overwrite = false;
  std::vector<std::string> argv;
};

/// One stage or report, once it is over.
struct StepResult {
  enum class Status { Made, Reused, Skipped };

  /// Empty unless regions are split.
  std::string region;
  std::string step;
  Path input;
  Path output;
  Status status;
  /// Of a stage that was made.
  std::optional<Outcome> outcome;
  /// For a region that was skipped, it holds the reason.
  const Summary& summary;
};

/// Makes the four stages and the report in the result folder, but for those that are current. When
/// regions are split, one that leaves nothing to analyse is skipped, unless all do.
void run_pipeline(const PipelineJob& job, const Task& task,
                  const std::function<void(const StepResult&)>& on_step);

}  // namespace adata::smf
