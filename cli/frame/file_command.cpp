#include "cli/frame/file_command.hpp"

#include "cli/frame/session.hpp"
#include "cli/frame/shared_options.hpp"

namespace adata::cli {

void add_run_options(Command& command, RunArguments& arguments) {
  add_resource_options(command, arguments.resources);
  add_summary_options(command, arguments.style);
}

int run_saving(const Path& input, const Output& output, const RunArguments& arguments,
               const std::function<Outcome(Task&)>& call) {
  Session session(arguments.resources, arguments.style.quiet, output.path);
  const Outcome outcome = call(session.task());
  session.end_progress();
  print_summary(input, output, outcome, session.task().summary(), arguments.style);
  return 0;
}

void add_file_options(Command& command, FileArguments& arguments, bool optional_output) {
  const std::string help = "Where to write, gzipped if it ends in .gz";
  command.heading("Output");
  optional_output
      ? command.path("-o,--output", arguments.output.path, help + " (default: standard output)")
      : command.required_path("-o,--output", arguments.output.path, help);
  command.flag("--overwrite", arguments.output.overwrite, "Replace an existing output");
  add_run_options(command, arguments);
}

int run_file_command(const Path& input, const FileArguments& arguments,
                     const std::function<void(Task&)>& write) {
  const Path& output = arguments.output.path;
  if (arguments.style.json && output.empty())
    throw UsageError("--json needs standard output for itself", "Name an output with -o");
  Session session(arguments.resources, arguments.style.quiet || output.empty(), output);
  write(session.task());
  session.end_progress();
  const Summary& summary = session.task().summary();
  if (arguments.style.json) {
    Json json{{"input", input.string()}, {"output", output.string()}};
    json.update(summary_as_json(summary));
    print_json(json);
    return 0;
  }
  const bool quiet = arguments.style.quiet || output.empty();
  if (!quiet) print_message("Read " + input.string());
  print_facts_and_notes(summary, quiet);
  if (!quiet) print_message("Wrote " + output.string());
  return 0;
}

}  // namespace adata::cli
