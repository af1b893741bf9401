#pragma once

#include "api/option_rules.hpp"
#include "cli/frame/session.hpp"
#include "cli/frame/shared_options.hpp"

// What subset, split, concat and attach share.
namespace adata::cli {

struct ReshapeArguments {
  Input input;
  Output output;
  Resources resources;
  SummaryStyle style;
  std::vector<std::string> argv;
};

/// Adds the options for reading, resources and the summary, and notes the command line.
void add_reshape_options(Command& command, ReshapeArguments& arguments);

void add_axis_option(Command& command, Axis& axis, const std::string& help);

std::vector<Input> inputs_at(const std::vector<Path>& paths);
std::vector<Input*> addresses_of(std::vector<Input>& inputs);

/// Settles the options of a command with one input, and opens that.
Dataset open_for(Input input, Output& output, Task& task);

/// Saves the result, extending any history by this step.
void save_step(Dataset dataset, const std::string& step, const std::vector<Path>& inputs,
               const Output& output, const std::vector<std::string>& argv, Task& task);

/// The same, and then prints the summary. `read` describes the input.
int finish_reshape(Dataset result, Outcome read, const std::string& step,
                   const std::vector<Path>& inputs, const ReshapeArguments& arguments,
                   Session& session);

/// Throws unless there are no keys, or one for each file.
void check_keys(const std::vector<std::string>& keys, std::size_t files);

}  // namespace adata::cli
