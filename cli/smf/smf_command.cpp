#include "cli/commands/commands.hpp"
#include "cli/frame/file_command.hpp"
#include "cli/smf/stage_options.hpp"

namespace adata::cli {
namespace {

void add_reference(Command& parent) {
  struct Arguments : FileArguments {
    Path fasta;
    smf::Options options;
  };
  const auto arguments = std::make_shared<Arguments>();
  Command command = parent.subcommand(
      "reference", "Write the converted FASTA that conversion reads are aligned to",
      "adata smf reference ref.fa -o converted.fa");
  command.required_path("fasta,--fasta", arguments->fasta, "The original FASTA");
  command.value(
      "--conversion-types", "A,B",
      [&options = arguments->options](const std::string& text) {
        smf::set_option(options, "conversion_types", text);
      },
      "5mC (the default), 6mA or both");
  add_file_options(command, *arguments);
  command.runs([arguments] {
    return run_file_command(arguments->fasta, *arguments, [&](Task& task) {
      smf::write_converted_reference(arguments->fasta, arguments->options.raw.conversion_types,
                                     arguments->output, task);
    });
  });
}

void add_bed(Command& parent) {
  struct Arguments : FileArguments {
    smf::BedRequest request;
  };
  const auto arguments = std::make_shared<Arguments>();
  smf::BedRequest& request = arguments->request;
  Command command =
      parent.subcommand("bed", "Write each read's footprints as BED12, for a genome browser",
                        "adata smf bed hmm.h5ad -o footprints.bed");
  command.required_path("input", request.input, "An hmm stage");
  command.text("--features", request.features,
               "footprint (the default), accessible, cpg or one class");
  command.flag("--merged", request.merged, "Write the merged features");
  add_file_options(command, *arguments);
  command.runs([arguments] {
    return run_file_command(arguments->request.input, *arguments, [&](Task& task) {
      arguments->request.output = arguments->output;
      smf::write_bed(arguments->request, task);
    });
  });
}

void add_report(Command& parent) {
  struct Arguments : FileArguments {
    Path input;
  };
  const auto arguments = std::make_shared<Arguments>();
  Command command = parent.subcommand("report", "Draw a stage's figures on one offline page",
                                      "adata smf report hmm.h5ad -o report.html");
  command.required_path("input", arguments->input, "Any stage, from raw on");
  add_file_options(command, *arguments);
  command.runs([arguments] {
    return run_file_command(arguments->input, *arguments, [&](Task& task) {
      smf::write_report(arguments->input, arguments->output, task);
    });
  });
}

}  // namespace

void add_smf(Command& parent) {
  Command group =
      parent.subcommand("smf", "Footprint single molecules, from aligned reads",
                        "adata smf run reads.bam --fasta ref.fa --modality direct -o results");
  add_smf_run(group);
  add_reference(group);

  const auto raw = std::make_shared<StageArguments>(StageArguments{{}, smf::Stages::Raw});
  Command raw_command =
      group.subcommand("raw", "Turn alignments into a matrix of calls",
                       "adata smf raw reads.bam --fasta ref.fa --modality direct -o raw.h5ad");
  raw_command.paths("inputs", raw->inputs, "BAM, CRAM or SAM files, folders of them, or pipes");
  add_stage_options(raw_command, raw, smf::run_raw);

  add_later_stage(group, "raw", "preprocess", "Add binary calls, QC flags, duplicates and a UMAP",
                  smf::Stages::Preprocess, smf::run_preprocess);
  add_later_stage(group, "preprocess", "spatial",
                  "Add clusters, site-by-site statistics and the repeat length",
                  smf::Stages::Spatial, smf::run_spatial);
  add_later_stage(group, "spatial", "hmm", "Add each base's state, footprints and peaks",
                  smf::Stages::Hmm, smf::run_hmm);
  add_report(group);
  add_bed(group);
}

}  // namespace adata::cli
