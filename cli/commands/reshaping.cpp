#include "cli/commands/reshaping.hpp"

#include <fmt/format.h>

#include "adata/convert.hpp"
#include "core/text.hpp"

namespace adata::cli {

void add_reshape_options(Command& command, ReshapeArguments& arguments) {
  arguments.argv = command.all_words();
  add_reading_options(command, arguments.input.options);
  add_resource_options(command, arguments.resources);
  add_summary_options(command, arguments.style);
}

void add_axis_option(Command& command, Axis& axis, const std::string& help) {
  command.choice<Axis, Axis>("--axis", axis, {{"obs", Axis::Rows}, {"var", Axis::Columns}}, help);
}

std::vector<Input> inputs_at(const std::vector<Path>& paths) {
  std::vector<Input> inputs;
  inputs.reserve(paths.size());
  for (const Path& path : paths) inputs.push_back({path});
  return inputs;
}

std::vector<Input*> addresses_of(std::vector<Input>& inputs) {
  std::vector<Input*> addresses;
  addresses.reserve(inputs.size());
  for (Input& input : inputs) addresses.push_back(&input);
  return addresses;
}

Dataset open_for(Input input, Output& output, Task& task) {
  settle_options(input.options, {{&input}, &output}, task);
  return open(input, task);
}

void save_step(Dataset dataset, const std::string& step, const std::vector<Path>& inputs,
               const Output& output, const std::vector<std::string>& argv, Task& task) {
  save_with_provenance(std::move(dataset),
                       {.name = step, .inputs = inputs, .argv = argv, .is_stage = false}, output,
                       task);
}

int finish_reshape(Dataset result, Outcome read, const std::string& step,
                   const std::vector<Path>& inputs, const ReshapeArguments& arguments,
                   Session& session) {
  read.written = saved_shape(result, arguments.output);
  save_step(std::move(result), step, inputs, arguments.output, arguments.argv, session.task());
  session.end_progress();
  print_summary(inputs.front(), arguments.output, read, session.task().summary(), arguments.style);
  return 0;
}

void check_keys(const std::vector<std::string>& keys, std::size_t files) {
  if (keys.empty() || keys.size() == files) return;
  throw UsageError(fmt::format("--keys has {} for {}", counted(std::ssize(keys), "name"),
                               counted(static_cast<Index>(files), "file")),
                   "Give one for each, in their order");
}

}  // namespace adata::cli
