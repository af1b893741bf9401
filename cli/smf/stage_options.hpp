#pragma once

#include "cli/frame/command.hpp"
#include "cli/frame/summary.hpp"
#include "smf/stages.hpp"

// What the commands of `adata smf` share.
namespace adata::cli {

using RunStage = Outcome (*)(smf::StageJob, Task&);

struct StageArguments {
  smf::Stages stages;
  std::vector<Path> inputs;
  Path config;
  Named<std::string> flags;
  Output output;
  Resources resources;
  SummaryStyle style;
  std::vector<std::string> argv;
};

smf::Options options_from(const StageArguments& arguments, Task& task);

/// Adds --config, and a flag for each known setting.
void add_setting_options(Command& command, StageArguments& arguments);

/// Adds those and the output options, and runs `stage`.
void add_stage_options(Command& command, const std::shared_ptr<StageArguments>& arguments,
                       RunStage stage);

/// Adds the command of a stage that reads the file of an earlier one.
void add_later_stage(Command& parent, smf::Advance step, const std::string& description,
                     smf::Stages stages, RunStage stage);

}  // namespace adata::cli
