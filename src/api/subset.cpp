#include "adata/combine.hpp"
#include "api/operands.hpp"
#include "ops/query.hpp"

namespace adata {
namespace {

void check_request(const SubsetRequest& request) {
  const SubsetOptions& options = request.options;
  if (!options.obs.is_given() && !options.var.is_given())
    throw UsageError("nothing was chosen", "Pass [[obs]], [[var]], [[obs_query]] or [[var_query]]");
  // A mistyped query is refused before a slow input is opened.
  for (const AxisFilter* filter : {&options.obs, &options.var}) {
    if (filter->query) parse_query(*filter->query);
  }
  if (options.genes_of_raw && !options.var.is_given())
    throw UsageError("[[subset_raw]] is only for use with [[var]] or [[var_query]]",
                     "Leave it out");
  if (request.output.in_place == !request.output.path.empty())
    throw UsageError("subset needs exactly one of [[output]] and [[inplace]]",
                     "Name an output, or have the input replaced");
}

void aim_at_input(const Input& input, Output& output, Task& task) {
  const Format& format = input_format(input.path, input.format, task);
  const bool is_folder = std::filesystem::is_directory(input.path);
  if (!format.is_anndata || format.writes_folder != is_folder)
    throw UsageError("[[inplace]] is only for h5ad files and Zarr folders",
                     "Name an output with [[output]]");
  if (!output.format.empty() && output.format != format.name)
    throw UsageError("[[to]] cannot change the format of [[inplace]]",
                     "Name an output with [[output]]");
  output.path = input.path;
  output.format = format.name;
}

}  // namespace

Outcome subset(SubsetRequest request, Task& task) {
  check_request(request);
  SubsetOptions& options = request.options;
  if (request.output.in_place) aim_at_input(request.input, request.output, task);
  std::vector<Path> inputs{request.input.path, options.obs.names, options.var.names};
  std::erase(inputs, Path());
  check_output(request.output, inputs);

  Dataset dataset = open_for(request.input, request.output, task);
  const Outcome read = outcome_of(dataset);
  // If raw's genes are the ones written, they are the ones to choose from.
  if (raw_becomes_x(dataset, request.output)) options.genes_of_raw = true;
  Dataset result = within({request.input.path.string(), {}},
                          [&] { return subset(std::move(dataset), options, task); });
  return save_reshaped(std::move(result), read,
                       {.name = "subset", .inputs = inputs, .argv = request.argv}, request.output,
                       task);
}

}  // namespace adata
