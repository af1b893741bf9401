#include "cli/commands/commands.hpp"
#include "cli/commands/reshaping.hpp"
#include "formats/format.hpp"
#include "ops/subset.hpp"

namespace adata::cli {
namespace {

struct SubsetArguments : ReshapeArguments {
  SubsetOptions options;
};

void aim_at_input(SubsetArguments& arguments, Task& task) {
  const Format& format = input_format(arguments.input.path, arguments.input.format, task);
  const bool is_folder = std::filesystem::is_directory(arguments.input.path);
  if (!format.is_anndata || format.writes_folder != is_folder)
    throw UsageError("--inplace is only for h5ad files and Zarr folders", "Name an output with -o");
  if (!arguments.output.format.empty() && arguments.output.format != format.name)
    throw UsageError("--to cannot change the format of --inplace", "Name an output with -o");
  arguments.output.path = arguments.input.path;
  arguments.output.format = format.name;
}

int run_subset(SubsetArguments arguments) {
  SubsetOptions& options = arguments.options;
  const bool in_place = arguments.output.in_place;
  if (!options.obs.is_given() && !options.var.is_given())
    throw UsageError("nothing was chosen", "Pass --obs, --var, --obs-query or --var-query");
  if (options.genes_of_raw && !options.var.is_given())
    throw UsageError("--subset-raw is only for use with --var or --var-query", "Leave it out");
  if (in_place == !arguments.output.path.empty())
    throw UsageError("subset needs exactly one of -o and --inplace", "See adata subset --help");
  Session session(arguments.resources, arguments.style.quiet,
                  in_place ? arguments.input.path : arguments.output.path);
  if (in_place) aim_at_input(arguments, session.task());
  std::vector<Path> inputs{arguments.input.path, options.obs.names, options.var.names};
  std::erase(inputs, Path());
  check_output(arguments.output, inputs);

  Dataset dataset = open_for(arguments.input, arguments.output, session.task());
  const Outcome read{dataset.source.format, dataset.shape()};
  // If raw's genes are the ones written, they are the ones to choose from.
  if (raw_becomes_x(dataset, arguments.output)) options.genes_of_raw = true;
  Dataset result = within({arguments.input.path.string(), {}},
                          [&] { return subset(std::move(dataset), options, session.task()); });
  return finish_reshape(std::move(result), read, "subset", inputs, arguments, session);
}

}  // namespace

void add_subset(Command& parent) {
  const auto arguments = std::make_shared<SubsetArguments>();
  Command command = parent.subcommand(
      "subset", "Keep some cells or genes, by name or by a query",
      "adata subset all.h5ad -q 'n_counts > 1000 and cluster in A,B' -o some.h5ad");
  SubsetOptions& options = arguments->options;
  const auto query_of = [](AxisFilter& filter) {
    return [&filter](const std::string& text) { filter.query = parse_query(text); };
  };
  add_input(command, "input", arguments->input);
  command.path("--obs", options.obs.names,
               "A file with a cell's name on each line, or - for standard input");
  command.path("--var", options.var.names, "The same for genes");
  command.value("-q,--obs-query", "QUERY", query_of(options.obs),
                "A condition on the columns of obs");
  command.value("--var-query", "QUERY", query_of(options.var), "The same for var");
  command.flag("--subset-raw", options.genes_of_raw, "Cut raw to the chosen genes too, by name");
  command.heading("Output");
  command.path("-o,--output", arguments->output.path, "Where to write");
  command.flag("--inplace", arguments->output.in_place,
               "Replace the input, once the result is whole");
  add_writing_options(command, arguments->output);
  add_reshape_options(command, *arguments);
  command.runs([arguments] { return run_subset(*arguments); });
}

}  // namespace adata::cli
