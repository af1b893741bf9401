#include <fmt/core.h>

#include "adata/cli/commands.hpp"
#include "adata/cli/session.hpp"
#include "adata/cli/stage_options.hpp"
#include "adata/smf/hmm/bed.hpp"
#include "adata/smf/hmm/hmm_stage.hpp"

namespace adata::cli {
namespace {

void add_bed(Command& parent) {
  struct Arguments {
    smf::BedJob job;
    bool quiet = false;
  };
  const auto arguments = std::make_shared<Arguments>();
  smf::BedJob& job = arguments->job;
  Command command = parent.subcommand("bed", "Write each read's footprints for a genome browser",
                                      "adata smf bed hmm.h5ad -o footprints.bed");
  command.required_path("input", job.input, "An hmm stage");
  command.required_path("-o,--output", job.output, "Where to write the BED12");
  command.text("--features", job.features, "footprint (the default), accessible, cpg or one class");
  command.flag("--merged", job.merged, "Write the merged features");
  command.flag("--overwrite", job.overwrite, "Replace an existing output");
  command.flag("--quiet", arguments->quiet, "Print nothing");
  command.runs([arguments] {
    Session session({}, true, arguments->job.output);
    const Index lines = smf::write_bed(arguments->job, session.context());
    if (!arguments->quiet) {
      print_message(
          fmt::format("Wrote {}: {}", arguments->job.output.string(), counted(lines, "read")));
    }
    return 0;
  });
}

}  // namespace

void add_smf_hmm(Command& parent) {
  add_later_stage(parent, {"spatial", "hmm"}, "Add each base's state, footprints and peaks",
                  smf::hmm_settings(), smf::run_hmm);
  add_bed(parent);
}

}  // namespace adata::cli
