#include "adata/combine.hpp"
#include "cli/commands/commands.hpp"
#include "cli/frame/file_command.hpp"
#include "cli/frame/shared_options.hpp"

namespace adata::cli {

void add_subset(Command& parent) {
  const auto arguments = std::make_shared<ArgumentsOf<SubsetRequest>>();
  Command command = parent.subcommand(
      "subset", "Keep some cells or genes, by name or by a query",
      "adata subset all.h5ad -q 'n_counts > 1000 and cluster in A,B' -o some.h5ad");
  SubsetRequest& request = arguments->request;
  SubsetOptions& options = request.options;
  request.argv = command.all_words();
  const auto query_of = [](AxisFilter& filter) {
    return [&filter](const std::string& text) { filter.query = text; };
  };
  add_input(command, "input", request.input);
  command.path("--obs", options.obs.names,
               "A file with a cell's name on each line, or - for standard input");
  command.path("--var", options.var.names, "The same for genes");
  command.value("-q,--obs-query", "QUERY", query_of(options.obs),
                "A condition on the columns of obs");
  command.value("--var-query", "QUERY", query_of(options.var), "The same for var");
  command.flag("--subset-raw", options.genes_of_raw, "Cut raw to the chosen genes too, by name");
  command.heading("Output");
  command.path("-o,--output", request.output.path, "Where to write");
  command.flag("--inplace", request.output.in_place, "Replace the input, once the result is whole");
  add_writing_options(command, request.output);
  add_reading_options(command, request.input.options);
  add_run_options(command, *arguments);
  command.runs([arguments, &request] {
    return run_saving(request.input.path,
                      {.path = request.target(), .dry_run = request.output.dry_run}, *arguments,
                      [&](Task& task) { return subset(request, task); });
  });
}

}  // namespace adata::cli
