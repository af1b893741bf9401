#include <fmt/core.h>

#include "adata/cli/commands.hpp"
#include "adata/cli/session.hpp"
#include "adata/cli/shared_options.hpp"
#include "adata/smf/stages.hpp"

namespace adata::cli {
namespace {

using RunStage = Outcome (*)(smf::StageJob, Context&);

struct StageArguments {
  std::span<const smf::Setting> known;
  std::vector<Path> inputs;
  Path config;
  Named<std::string> flags;
  Output output;
  Resources resources;
  SummaryStyle style;
  std::vector<std::string> argv;
};

int run_stage(const StageArguments& arguments, RunStage stage) {
  Session session(arguments.resources, arguments.style.quiet, arguments.output.path);
  smf::StageJob job{arguments.inputs, smf::Settings(arguments.known), arguments.output,
                    arguments.argv};
  if (!arguments.config.empty())
    job.settings.load_config(arguments.config, session.context().report());
  for (const auto& [name, value] : arguments.flags) job.settings.set_from_flag(name, value);

  const Outcome outcome = stage(std::move(job), session.context());
  session.end_progress();
  print_summary(arguments.inputs.empty() ? arguments.config : arguments.inputs.front(),
                arguments.output, outcome, session.context().report(), arguments.style);
  return 0;
}

const char* placeholder_for(smf::Setting::Kind kind) {
  using Kind = smf::Setting::Kind;
  return kind == Kind::Text     ? "TEXT"
         : kind == Kind::List   ? "A,B"
         : kind == Kind::Bounds ? "MIN,MAX"
                                : "X";
}

void add_stage_options(Command& command, const std::shared_ptr<StageArguments>& arguments,
                       RunStage stage) {
  arguments->argv = command.all_words();
  command.path("--config", arguments->config,
               "An experiment config in smftools' CSV form; flags override it");
  command.heading("Settings");
  for (const smf::Setting& setting : arguments->known) {
    const auto store = [&flags = arguments->flags, &setting](const std::string& value) {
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
  add_output_options(command, arguments->output);
  add_resource_options(command, arguments->resources);
  add_summary_options(command, arguments->style);
  command.runs([arguments, stage] { return run_stage(*arguments, stage); });
}

void add_reference(Command& parent) {
  struct Arguments {
    Path fasta;
    Path output;
    std::vector<std::string> conversions{"5mC"};
    bool overwrite = false;
    bool quiet = false;
  };
  const auto arguments = std::make_shared<Arguments>();
  Command command = parent.subcommand(
      "reference", "Write the converted FASTA that conversion reads are aligned to",
      "adata smf reference ref.fa -o converted.fa");
  command.required_path("fasta,--fasta", arguments->fasta, "The original FASTA");
  command.required_path("-o,--output", arguments->output, "Where to write");
  command.list("--conversion-types", arguments->conversions, "5mC (the default), 6mA or both");
  command.flag("--overwrite", arguments->overwrite, "Replace an existing output");
  command.flag("--quiet", arguments->quiet, "Print nothing");
  command.runs([arguments] {
    Session session({.threads = 1});
    const Index records =
        smf::write_converted_reference(arguments->fasta, arguments->conversions, arguments->output,
                                       arguments->overwrite, session.context());
    if (!arguments->quiet)
      print_message(
          fmt::format("Wrote {}: {}", arguments->output.string(), counted(records, "record")));
    return 0;
  });
}

}  // namespace

void add_smf(Command& parent) {
  constexpr const char* kRawExample =
      "adata smf raw reads.bam --fasta ref.fa --modality direct -o raw.h5ad";
  Command group =
      parent.subcommand("smf", "Footprint single molecules, from aligned reads", kRawExample);
  add_reference(group);

  const auto raw = std::make_shared<StageArguments>(StageArguments{smf::raw_settings()});
  Command raw_command =
      group.subcommand("raw", "Turn alignments into a matrix of calls", kRawExample);
  raw_command.paths("inputs", raw->inputs, "BAM, CRAM or SAM files, or folders of them");
  add_stage_options(raw_command, raw, smf::run_raw);

  const auto preprocess =
      std::make_shared<StageArguments>(StageArguments{smf::preprocess_settings(), {Path()}});
  Command preprocess_command =
      group.subcommand("preprocess", "Add binary calls, QC flags, duplicates and a UMAP",
                       "adata smf preprocess raw.h5ad -o preprocess.h5ad");
  preprocess_command.required_path("input", preprocess->inputs.front(), "A raw stage");
  add_stage_options(preprocess_command, preprocess, smf::run_preprocess);
}

}  // namespace adata::cli
