#include <fmt/format.h>

#include "adata/smf.hpp"
#include "cli/commands/commands.hpp"
#include "cli/frame/session.hpp"
#include "cli/frame/shared_options.hpp"
#include "core/json.hpp"
#include "core/text.hpp"

// The commands of adata/smf.hpp.
namespace adata::cli {
namespace {

using RunStage = Outcome (*)(smf::StageRequest, Task&);

struct StageArguments {
  smf::Stages stages;
  std::vector<Path> inputs;
  Path config;
  Named<std::string> flags;
  Output output;
  std::vector<std::string> argv;
};

const char* placeholder_for(smf::OptionInfo::Kind kind) {
  using Kind = smf::OptionInfo::Kind;
  return kind == Kind::Text || kind == Kind::File ? "TEXT"
         : kind == Kind::List                     ? "A,B"
         : kind == Kind::Interval                 ? "MIN,MAX"
                                                  : "X";
}

smf::Options options_from(const StageArguments& arguments, Task& task) {
  smf::Options options;
  for (const auto& [id, text] : arguments.flags) smf::set_option(options, id, text);
  if (!arguments.config.empty())
    smf::load_config(options, arguments.stages, arguments.config, task);
  return options;
}

/// Adds --config, and a flag for each known setting.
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

/// Adds the settings and the output options, and has the command run `stage`.
void runs_stage(Command& command, StageArguments& arguments, RunStage stage) {
  add_setting_options(command, arguments);
  add_output_options(command, arguments.output);
  command.runs([&arguments, stage, &run = add_run_options(command)] {
    const Path& input = arguments.inputs.empty() ? arguments.config : arguments.inputs.front();
    return run_saving(input, arguments.output, run, [&](Task& task) {
      return stage(
          {arguments.inputs, options_from(arguments, task), arguments.output, arguments.argv},
          task);
    });
  });
}

/// Adds the command of a stage that reads the file of the stage `from`.
void add_later_stage(Command& parent, const char* from, const char* to,
                     const std::string& description, smf::Stages stages, RunStage stage) {
  Command command = parent.subcommand(to, description,
                                      fmt::format("adata smf {1} {0}.h5ad -o {1}.h5ad", from, to));
  auto& arguments = command.keep(StageArguments{stages, {Path()}});
  command.required_path("input", arguments.inputs.front(), fmt::format("A {} stage", from));
  runs_stage(command, arguments, stage);
}

using Status = smf::Milestone::Status;

Json milestone_json(const smf::Milestone& result) {
  constexpr std::array kStatusWords{"made", "reused", "skipped"};
  Json step{{"step", result.name},
            {"status", kStatusWords.at(static_cast<std::size_t>(result.status))},
            {"output", result.output.string()}};
  if (!result.region.empty()) step["region"] = result.region;
  if (result.outcome)
    step.update({{"n_obs", result.outcome->shape[0]}, {"n_vars", result.outcome->shape[1]}});
  return with_summary(std::move(step), result.summary);
}

/// For a region among many, it prints only the warnings and the path of the report.
void print_milestone(const smf::Milestone& result, bool quiet) {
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

int run_all_stages(const StageArguments& arguments, const RunArguments& run) {
  // The config may name the folder that data spills into, so it is read in a session of its own.
  Session before_config({.threads = 1, .scratch_folder = run.resources.scratch_folder});
  const Summary& config_notes = before_config.task().summary();
  const smf::PipelineRequest request{arguments.inputs,
                                     options_from(arguments, before_config.task()),
                                     arguments.output.overwrite, arguments.argv};
  Resources resources = run.resources;
  if (resources.scratch_folder.empty()) resources.scratch_folder = request.options.run.output;
  Session session(resources, run.style.quiet);
  session.task().follow(before_config.task());

  Json steps = Json::array();
  smf::run_pipeline(request, session.task(), [&](const smf::Milestone& result) {
    session.end_progress();
    run.style.json ? steps.push_back(milestone_json(result))
                   : print_milestone(result, run.style.quiet);
  });
  if (!run.style.json) {
    print_facts_and_notes(config_notes, run.style.quiet);
    return 0;
  }
  print_json(
      with_summary({{"output", request.options.run.output.string()}, {"steps", std::move(steps)}},
                   config_notes));
  return 0;
}

void add_smf_run(Command& parent) {
  Command command =
      parent.subcommand("run", "Make all four stages and the report, reusing what is current",
                        "adata smf run reads.bam --fasta ref.fa --modality direct -o results");
  auto& arguments = command.keep(StageArguments{smf::Stages::All});
  command.paths("inputs", arguments.inputs, "BAM, CRAM or SAM files, folders of them, or pipes");
  command.flag("--overwrite", arguments.output.overwrite,
               "Also replace files that no earlier run made, or that were changed since");
  add_setting_options(command, arguments);
  command.runs([&, &run = add_run_options(command)] { return run_all_stages(arguments, run); });
}

using WriteFiles = std::function<std::vector<Path>(smf::StreamRequest, Task&)>;

/// Adds the settings and -o, and has the command call `write`.
void streams(Command& command, StageArguments& arguments, const std::string& output_help,
             const WriteFiles& write) {
  add_setting_options(command, arguments);
  auto& output = command.keep<FileOutput>();
  command.heading("Output");
  command.required_path("-o,--output", output.path, output_help);
  command.flag("--overwrite", output.overwrite, "Replace an existing output");
  command.runs([&arguments, &output, write, &run = add_run_options(command)] {
    return run_writing(
        arguments.inputs.empty() ? Path() : arguments.inputs.front(), output.path, run,
        [&](Task& task) {
          return write({arguments.inputs, options_from(arguments, task), output, arguments.argv},
                       task);
        });
  });
}

void add_genome_commands(Command& parent) {
  Command call =
      parent.subcommand("call", "Tag each read of a genome with its nucleosomes and footprints",
                        "adata smf call reads.bam --modality direct -o called.bam");
  auto& reads = call.keep(StageArguments{smf::Stages::Calling, {Path()}});
  call.required_path("input", reads.inputs.front(), "A BAM, CRAM or SAM file, or a pipe");
  streams(call, reads, "The BAM file, or - for standard output",
          [](const smf::StreamRequest& request, Task& task) {
            smf::write_called_reads(request, task);
            return std::vector{request.output.path};
          });

  Command pileup =
      parent.subcommand("pileup", "Write the share of molecules that are accessible, as a track",
                        "adata smf pileup called.bam -o accessible.bw");
  auto& piled = pileup.keep(StageArguments{smf::Stages::Pileup});
  pileup.paths("inputs", piled.inputs, "Alignments with fibertools' tags, or stage files");
  streams(pileup, piled, "The track: .bw, .bedgraph or .bedgraph.gz", smf::write_pileup);

  Command sites =
      parent.subcommand("sites", "Centre molecules on motifs, and find how often each is bound",
                        "adata smf sites called.bam --bed motifs.bed -o sites.h5ad");
  auto& centred = sites.keep(StageArguments{smf::Stages::Sites});
  sites.paths("inputs", centred.inputs, "BAM, CRAM or SAM files, folders of them, or pipes");
  runs_stage(sites, centred, smf::run_sites);
}

void add_reference(Command& parent) {
  Command command = parent.subcommand(
      "reference", "Write the converted FASTA that conversion reads are aligned to",
      "adata smf reference ref.fa -o converted.fa");
  auto& fasta = command.keep<Path>();
  auto& options = command.keep<smf::Options>();
  auto& output = command.keep<FileOutput>();
  command.required_path("fasta,--fasta", fasta, "The original FASTA");
  command.value(
      "--conversion-types", "A,B",
      [&](const std::string& text) { smf::set_option(options, "conversion_types", text); },
      "5mC (the default), 6mA or both");
  writes_file(command, fasta, output, [&](Task& task) {
    smf::write_converted_reference(fasta, options.raw.conversion_types, output, task);
  });
}

void add_bed(Command& parent) {
  Command command =
      parent.subcommand("bed", "Write each read's footprints as BED12, for a genome browser",
                        "adata smf bed hmm.h5ad -o footprints.bed");
  auto& request = command.keep<smf::BedRequest>();
  command.required_path("input", request.input, "An hmm stage");
  command.text("--features", request.features,
               "footprint (the default), accessible, cpg or one class");
  command.flag("--merged", request.merged, "Write the merged features");
  writes_file(command, request.input, request.output,
              [&](Task& task) { smf::write_bed(request, task); });
}

void add_report(Command& parent) {
  Command command = parent.subcommand("report", "Draw a stage's figures on one offline page",
                                      "adata smf report hmm.h5ad -o report.html");
  auto& input = command.keep<Path>();
  auto& output = command.keep<FileOutput>();
  auto& region = command.keep<std::string>();
  command.required_path("input", input, "Any stage, from raw on");
  command.text("--region", region, "Only this stretch: chr:start-end, or a name from the BED file");
  writes_file(command, input, output,
              [&](Task& task) { smf::write_report(input, output, task, region); });
}

}  // namespace

void add_smf(Command& parent) {
  Command group =
      parent.subcommand("smf", "Footprint single molecules, from aligned reads",
                        "adata smf run reads.bam --fasta ref.fa --modality direct -o results");
  add_smf_run(group);
  add_reference(group);

  auto& raw = group.keep(StageArguments{smf::Stages::Raw});
  Command raw_command =
      group.subcommand("raw", "Turn alignments into a matrix of calls",
                       "adata smf raw reads.bam --fasta ref.fa --modality direct -o raw.h5ad");
  raw_command.paths("inputs", raw.inputs, "BAM, CRAM or SAM files, folders of them, or pipes");
  runs_stage(raw_command, raw, smf::run_raw);

  add_later_stage(group, "raw", "preprocess", "Add binary calls, QC flags, duplicates and a UMAP",
                  smf::Stages::Preprocess, smf::run_preprocess);
  add_later_stage(group, "preprocess", "spatial",
                  "Add clusters, site-by-site statistics and the repeat length",
                  smf::Stages::Spatial, smf::run_spatial);
  add_later_stage(group, "spatial", "hmm", "Add each base's state, footprints and peaks",
                  smf::Stages::Hmm, smf::run_hmm);
  add_genome_commands(group);
  add_report(group);
  add_bed(group);
}

}  // namespace adata::cli
