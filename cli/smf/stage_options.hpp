#pragma once

#include "adata/smf.hpp"
#include "cli/frame/file_command.hpp"

// What the commands of `adata smf` share.
namespace adata::cli {

using RunStage = Outcome (*)(smf::StageRequest, Task&);

struct StageArguments : RunArguments {
  smf::Stages stages;
  std::vector<Path> inputs;
  Path config;
  Named<std::string> flags;
  Output output;
  std::vector<std::string> argv;
};

smf::Options options_from(const StageArguments& arguments, Task& task);

/// Adds --config, and a flag for each known setting.
void add_setting_options(Command& command, StageArguments& arguments);

/// Adds those and the output options, and runs `stage`.
void add_stage_options(Command& command, const std::shared_ptr<StageArguments>& arguments,
                       RunStage stage);

/// Adds the command of a stage that reads the file of the stage `from`.
void add_later_stage(Command& parent, const char* from, const char* to,
                     const std::string& description, smf::Stages stages, RunStage stage);

}  // namespace adata::cli
