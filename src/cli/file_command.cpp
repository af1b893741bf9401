#include "adata/cli/file_command.hpp"

#include "adata/cli/session.hpp"
#include "adata/cli/shared_options.hpp"
#include "adata/formats/text/input_file.hpp"

namespace adata::cli {

void add_file_options(Command& command, FileArguments& arguments, bool optional_output) {
  const std::string help = "Where to write, gzipped if it ends in .gz";
  command.heading("Output");
  optional_output
      ? command.path("-o,--output", arguments.output.path, help + " (default: standard output)")
      : command.required_path("-o,--output", arguments.output.path, help);
  command.flag("--overwrite", arguments.output.overwrite, "Replace an existing output");
  add_resource_options(command, arguments.resources);
  add_summary_options(command, arguments.style);
}

int run_file_command(const Path& input, const FileArguments& arguments,
                     const std::function<void(Context&)>& write) {
  const Path& output = arguments.output.path;
  if (arguments.style.json && output.empty())
    throw UsageError("--json needs standard output for itself", "Name an output with -o");
  Session session(arguments.resources, arguments.style.quiet || output.empty(), output);
  const KeptPipes pipes(session.resources());
  write(session.context());
  session.end_progress();
  const Report& report = session.context().report();
  if (arguments.style.json) {
    Json summary{{"input", input.string()}, {"output", output.string()}};
    summary.update(report_as_json(report));
    print_data(json_text(summary, 2) + "\n");
    return 0;
  }
  const bool quiet = arguments.style.quiet || output.empty();
  if (!quiet) print_message("Read " + input.string());
  print_report(report, quiet);
  if (!quiet) print_message("Wrote " + output.string());
  return 0;
}

}  // namespace adata::cli
