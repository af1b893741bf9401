#include <fmt/format.h>

#include "adata/combine.hpp"
#include "cli/commands/commands.hpp"
#include "cli/frame/file_command.hpp"
#include "cli/frame/session.hpp"
#include "cli/frame/shared_options.hpp"
#include "core/text.hpp"

namespace adata::cli {
namespace {

void print_parts(const SplitRequest& request, const SplitOutcome& outcome) {
  const Outcome& read = outcome.read;
  for (const SplitOutcome::Part& part : outcome.parts) {
    print_message(fmt::format(
        "{} {}: {}", request.output.dry_run ? "Would write" : "Wrote", part.path.string(),
        counted(part.size, request.axis == Axis::Rows ? read.row_noun : read.column_noun)));
  }
}

Json split_as_json(const SplitRequest& request, const SplitOutcome& outcome,
                   const Summary& summary) {
  Json json{{"input", request.input.path.string()},
            {"input_format", outcome.read.input_format},
            {"output", request.output.path.string()},
            {"dry_run", request.output.dry_run}};
  for (const auto& [label, path, size] : outcome.parts)
    json["parts"].push_back({{"label", label}, {"output", path.string()}, {"size", size}});
  json.update(summary_as_json(summary));
  return json;
}

int run_split(const SplitRequest& request, const RunArguments& arguments) {
  Session session(arguments.resources, arguments.style.quiet, request.manifest());
  const SplitOutcome outcome = split(request, session.task());
  session.end_progress();
  const Summary& summary = session.task().summary();
  if (arguments.style.json) {
    print_json(split_as_json(request, outcome, summary));
    return 0;
  }
  print_reading(request.input.path, outcome.read, summary, arguments.style.quiet);
  if (!arguments.style.quiet) print_parts(request, outcome);
  return 0;
}

}  // namespace

void add_split(Command& parent) {
  const auto arguments = std::make_shared<ArgumentsOf<SplitRequest>>();
  Command command =
      parent.subcommand("split", "Write a file for each value of a column, in one pass",
                        "adata split all.h5ad --by sample -o samples");
  SplitRequest& request = arguments->request;
  request.argv = command.all_words();
  add_input(command, "input", request.input);
  command.required_text("-b,--by", request.column, "The column");
  add_axis_option(command, request.axis, "Whose column it is (default: obs)");
  command.count("--min-size", request.least_size, kMaxAxisLength, "Leave out smaller groups");
  command.heading("Output");
  command.required_path("-o,--output-dir", request.output.path, "The folder for the parts");
  command.text("--suffix", request.suffix, "Added to each file's name, before the extension");
  command.flag("--no-manifest", request.no_manifest, "Do not list the parts in INPUT_manifest.csv");
  add_writing_options(command, request.output);
  add_reading_options(command, request.input.options);
  add_run_options(command, *arguments);
  command.runs([arguments] { return run_split(arguments->request, *arguments); });
}

}  // namespace adata::cli
