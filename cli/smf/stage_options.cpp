#include "cli/smf/stage_options.hpp"

#include <fmt/format.h>

#include "cli/frame/shared_options.hpp"
#include "core/text.hpp"

namespace adata::cli {
namespace {

int run_stage(const StageArguments& arguments, RunStage stage) {
  const Path& input = arguments.inputs.empty() ? arguments.config : arguments.inputs.front();
  return run_saving(input, arguments.output, arguments, [&](Task& task) {
    return stage(
        {arguments.inputs, options_from(arguments, task), arguments.output, arguments.argv}, task);
  });
}

const char* placeholder_for(smf::OptionInfo::Kind kind) {
  using Kind = smf::OptionInfo::Kind;
  return kind == Kind::Text || kind == Kind::File ? "TEXT"
         : kind == Kind::List                     ? "A,B"
         : kind == Kind::Interval                 ? "MIN,MAX"
                                                  : "X";
}

}  // namespace

smf::Options options_from(const StageArguments& arguments, Task& task) {
  smf::Options options;
  for (const auto& [id, text] : arguments.flags) smf::set_option(options, id, text);
  if (!arguments.config.empty())
    smf::load_config(options, arguments.stages, arguments.config, task);
  return options;
}

void add_setting_options(Command& command, StageArguments& arguments) {
  arguments.argv = command.all_words();
  command.path("--config", arguments.config,
               "An experiment config in smftools' CSV form; flags override it");
  command.heading("Settings");
  for (const auto& [id, kind, about, fallback] : smf::list_options(arguments.stages)) {
    const auto store = [&flags = arguments.flags, name = id](const std::string& text) {
      flags.set(name, text);
    };
    const std::string flag = (id == "output" ? "-o,--" : "--") + replace_all(id, '_', '-');
    const bool shown = !fallback.empty() && fallback != "false";
    const std::string help = shown ? fmt::format("{} (default: {})", about, fallback) : about;
    if (kind == smf::OptionInfo::Kind::Truth) {
      command.truth(flag, store, help);
    } else {
      command.value(flag, placeholder_for(kind), store, help);
    }
  }
}

void add_stage_options(Command& command, const std::shared_ptr<StageArguments>& arguments,
                       RunStage stage) {
  add_setting_options(command, *arguments);
  add_output_options(command, arguments->output);
  add_run_options(command, *arguments);
  command.runs([arguments, stage] { return run_stage(*arguments, stage); });
}

void add_later_stage(Command& parent, const char* from, const char* to,
                     const std::string& description, smf::Stages stages, RunStage stage) {
  const auto arguments = std::make_shared<StageArguments>(StageArguments{{}, stages, {Path()}});
  Command command = parent.subcommand(to, description,
                                      fmt::format("adata smf {1} {0}.h5ad -o {1}.h5ad", from, to));
  command.required_path("input", arguments->inputs.front(), fmt::format("A {} stage", from));
  add_stage_options(command, arguments, stage);
}

}  // namespace adata::cli
