#include <fmt/core.h>

#include "adata/cli/commands.hpp"
#include "adata/cli/session.hpp"
#include "adata/cli/stage_options.hpp"

namespace adata::cli {
namespace {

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
  Command group =
      parent.subcommand("smf", "Footprint single molecules, from aligned reads",
                        "adata smf run reads.bam --fasta ref.fa --modality direct -o results");
  add_smf_run(group);
  add_reference(group);

  const auto raw = std::make_shared<StageArguments>(StageArguments{smf::raw_settings()});
  Command raw_command =
      group.subcommand("raw", "Turn alignments into a matrix of calls",
                       "adata smf raw reads.bam --fasta ref.fa --modality direct -o raw.h5ad");
  raw_command.paths("inputs", raw->inputs, "BAM, CRAM or SAM files, or folders of them");
  add_stage_options(raw_command, raw, smf::run_raw);

  add_later_stage(group, {"raw", "preprocess"}, "Add binary calls, QC flags, duplicates and a UMAP",
                  smf::preprocess_settings(), smf::run_preprocess);
  add_later_stage(group, {"preprocess", "spatial"},
                  "Add clusters, site-by-site statistics and the repeat length",
                  smf::spatial_settings(), smf::run_spatial);
  add_smf_hmm(group);
  add_smf_report(group);
}

}  // namespace adata::cli
