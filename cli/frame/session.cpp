#include "cli/frame/session.hpp"

#include "adata/convert.hpp"
#include "cli/frame/shared_options.hpp"
#include "cli/frame/signals.hpp"

namespace adata::cli {

Session::Session(Resources resources, bool quiet, const Path& output)
    : bar_(!quiet),
      task_(spilling_beside(output, std::move(resources)),
            {&stop_signal(),
             [this](const std::string& element, double done) { bar_.show(element, done); }}) {}

RunArguments& add_run_options(Command& command) {
  auto& run = command.keep<RunArguments>();
  add_resource_options(command, run.resources);
  command.heading("Summary");
  command.flag("--quiet", run.style.quiet, "Print only warnings and what was left out");
  command.flag("--json", run.style.json, "Print the summary as JSON on standard output");
  return run;
}

int run_saving(const Path& input, const Output& output, const RunArguments& arguments,
               const std::function<Outcome(Task&)>& call) {
  Session session(arguments.resources, arguments.style.quiet, output.path);
  const Outcome outcome = call(session.task());
  session.end_progress();
  print_summary(input, output, outcome, session.task().summary(), arguments.style);
  return 0;
}

void writes_file(Command& command, const Path& input, FileOutput& output,
                 const std::function<void(Task&)>& write, bool optional_output) {
  const std::string help = "Where to write, gzipped if it ends in .gz";
  command.heading("Output");
  optional_output ? command.path("-o,--output", output.path, help + " (default: standard output)")
                  : command.required_path("-o,--output", output.path, help);
  command.flag("--overwrite", output.overwrite, "Replace an existing output");
  command.runs(
      [&input, &path = output.path, write, optional_output, &run = add_run_options(command)] {
        if (optional_output && path == "-") path.clear();
        if (run.style.json && path.empty())
          throw UsageError("--json needs standard output for itself", "Name an output with -o");
        const bool quiet = run.style.quiet || path.empty();
        Session session(run.resources, quiet, path);
        write(session.task());
        session.end_progress();
        const Summary& summary = session.task().summary();
        if (run.style.json) {
          print_json(with_summary({{"input", input.string()}, {"output", path.string()}}, summary));
          return 0;
        }
        if (!quiet) print_message("Read " + input.string());
        print_facts_and_notes(summary, quiet);
        if (!quiet) print_message("Wrote " + path.string());
        return 0;
      });
}

}  // namespace adata::cli
