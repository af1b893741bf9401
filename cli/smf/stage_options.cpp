#include "cli/smf/stage_options.hpp"

#include <fmt/core.h>

#include "cli/frame/session.hpp"
#include "cli/frame/shared_options.hpp"
#include "io/input_file.hpp"
#include "ops/option_rules.hpp"

namespace adata::cli {
namespace {

int run_stage(StageArguments arguments, RunStage stage) {
  Session session(arguments.resources, arguments.style.quiet, arguments.output.path);
  const KeptPipes pipes(session.task());
  settle_options({}, {.output = &arguments.output}, session.task());
  const Outcome outcome =
      stage({arguments.inputs, settings_from(arguments, session.task().summary()), arguments.output,
             arguments.argv},
            session.task());
  session.end_progress();
  print_summary(arguments.inputs.empty() ? arguments.config : arguments.inputs.front(),
                arguments.output, outcome, session.task().summary(), arguments.style);
  return 0;
}

const char* placeholder_for(smf::Setting::Kind kind) {
  using Kind = smf::Setting::Kind;
  return kind == Kind::Text       ? "TEXT"
         : kind == Kind::List     ? "A,B"
         : kind == Kind::Interval ? "MIN,MAX"
                                  : "X";
}

}  // namespace

smf::Settings settings_from(const StageArguments& arguments, Summary& summary) {
  smf::Settings settings(arguments.known);
  if (!arguments.config.empty()) settings.load_config(arguments.config, summary);
  for (const auto& [name, value] : arguments.flags) settings.set_from_flag(name, value);
  return settings;
}

void add_setting_options(Command& command, StageArguments& arguments) {
  arguments.argv = command.all_words();
  command.path("--config", arguments.config,
               "An experiment config in smftools' CSV form; flags override it");
  command.heading("Settings");
  for (const smf::Setting& setting : arguments.known) {
    const auto store = [&flags = arguments.flags, &setting](const std::string& value) {
      flags.set(setting.name, value);
    };
    const bool shown = *setting.fallback != 0 && setting.fallback != std::string_view("false");
    const std::string help =
        shown ? fmt::format("{} (default: {})", setting.help, setting.fallback) : setting.help;
    if (setting.kind == smf::Setting::Kind::Truth) {
      command.truth(setting.flag, store, help);
    } else {
      command.value(setting.flag, placeholder_for(setting.kind), store, help);
    }
  }
}

void add_stage_options(Command& command, const std::shared_ptr<StageArguments>& arguments,
                       RunStage stage) {
  add_setting_options(command, *arguments);
  add_output_options(command, arguments->output);
  add_resource_options(command, arguments->resources);
  add_summary_options(command, arguments->style);
  command.runs([arguments, stage] { return run_stage(*arguments, stage); });
}

void add_later_stage(Command& parent, smf::StageStep step, const std::string& description,
                     std::span<const smf::Setting> known, RunStage stage) {
  const auto arguments = std::make_shared<StageArguments>(StageArguments{known, {Path()}});
  Command command = parent.subcommand(
      step.to, description, fmt::format("adata smf {1} {0}.h5ad -o {1}.h5ad", step.from, step.to));
  command.required_path("input", arguments->inputs.front(), fmt::format("A {} stage", step.from));
  add_stage_options(command, arguments, stage);
}

}  // namespace adata::cli
