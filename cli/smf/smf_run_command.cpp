#include <fmt/format.h>

#include "cli/commands/commands.hpp"
#include "cli/frame/session.hpp"
#include "cli/frame/shared_options.hpp"
#include "cli/smf/stage_options.hpp"
#include "core/json.hpp"

namespace adata::cli {
namespace {

using Status = smf::Milestone::Status;

Json step_as_json(const smf::Milestone& result) {
  constexpr std::array kStatusWords{"made", "reused", "skipped"};
  Json step{{"step", result.name},
            {"status", kStatusWords.at(static_cast<std::size_t>(result.status))},
            {"output", result.output.string()}};
  if (!result.region.empty()) step["region"] = result.region;
  if (result.outcome)
    step.update({{"n_obs", result.outcome->shape[0]}, {"n_vars", result.outcome->shape[1]}});
  step.update(summary_as_json(result.summary));
  return step;
}

/// Of each region among many, only warnings and the finished report are told.
void print_step(const smf::Milestone& result, bool quiet) {
  const bool brief = quiet || !result.region.empty();
  if (result.outcome && !brief)
    return print_summary(result.input, {result.output}, *result.outcome, result.summary, {});
  if (result.name == "read" && !quiet) print_message("Read " + result.input.string());
  print_facts_and_notes(result.summary, brief);
  if (!quiet && (result.name == "report" || (!brief && result.status == Status::Reused))) {
    print_message(fmt::format("{} {}", result.status == Status::Reused ? "Reused" : "Wrote",
                              result.output.string()));
  }
}

int run_all_stages(const StageArguments& arguments) {
  // The config can name the folder for the results, so a piped one cannot wait for that.
  Session before_config({.threads = 1, .scratch_folder = arguments.resources.scratch_folder});
  const Summary& config_notes = before_config.task().summary();
  const smf::PipelineRequest request{arguments.inputs,
                                     options_from(arguments, before_config.task()),
                                     arguments.output.overwrite, arguments.argv};
  Resources resources = arguments.resources;
  if (resources.scratch_folder.empty()) resources.scratch_folder = request.options.run.output;
  Session session(resources, arguments.style.quiet);
  session.task().follow(before_config.task());

  Json steps = Json::array();
  smf::run_pipeline(request, session.task(), [&](const smf::Milestone& result) {
    session.end_progress();
    arguments.style.json ? steps.push_back(step_as_json(result))
                         : print_step(result, arguments.style.quiet);
  });
  if (!arguments.style.json) {
    print_facts_and_notes(config_notes, arguments.style.quiet);
    return 0;
  }
  Json json{{"output", request.options.run.output.string()}, {"steps", std::move(steps)}};
  json.update(summary_as_json(config_notes));
  print_data(json_text(json, 2) + "\n");
  return 0;
}

}  // namespace

void add_smf_run(Command& parent) {
  const auto arguments = std::make_shared<StageArguments>(StageArguments{{}, smf::Stages::All});
  Command command =
      parent.subcommand("run", "Make all four stages and the report, reusing what is current",
                        "adata smf run reads.bam --fasta ref.fa --modality direct -o results");
  command.paths("inputs", arguments->inputs, "BAM, CRAM or SAM files, folders of them, or pipes");
  command.flag("--overwrite", arguments->output.overwrite,
               "Also replace files that no earlier run made, or that were changed since");
  add_setting_options(command, *arguments);
  add_run_options(command, *arguments);
  command.runs([arguments] { return run_all_stages(*arguments); });
}

}  // namespace adata::cli
