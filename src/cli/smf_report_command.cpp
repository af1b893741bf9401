#include <fmt/core.h>

#include "adata/cli/commands.hpp"
#include "adata/cli/session.hpp"
#include "adata/cli/shared_options.hpp"
#include "adata/smf/report/report.hpp"

namespace adata::cli {

void add_smf_report(Command& parent) {
  struct Arguments {
    Path input;
    Path output;
    bool overwrite = false;
    bool quiet = false;
    Resources resources;
  };
  const auto arguments = std::make_shared<Arguments>();
  Command command = parent.subcommand("report", "Draw a stage's figures on one offline page",
                                      "adata smf report hmm.h5ad -o report.html");
  command.required_path("input", arguments->input, "Any stage, from raw on");
  command.required_path("-o,--output", arguments->output, "Where to write the HTML");
  command.flag("--overwrite", arguments->overwrite, "Replace an existing output");
  command.flag("--quiet", arguments->quiet, "Print only warnings");
  add_resource_options(command, arguments->resources);
  command.runs([arguments] {
    Session session(arguments->resources, arguments->quiet, arguments->output);
    smf::write_report(arguments->input, arguments->output, arguments->overwrite, session.context());
    session.end_progress();
    print_report(session.context().report(), arguments->quiet);
    if (!arguments->quiet) {
      const auto size = static_cast<double>(std::filesystem::file_size(arguments->output));
      print_message(fmt::format("Wrote {}: {}", arguments->output.string(), describe_bytes(size)));
    }
    return 0;
  });
}

}  // namespace adata::cli
