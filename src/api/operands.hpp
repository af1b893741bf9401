#pragma once

#include "adata/convert.hpp"
#include "formats/format.hpp"

// What the commands share in opening and saving their files.
namespace adata {

/// The one rule by which an option is honoured or refused. Throws UsageError for an option, of
/// `read` or of the output, that none of the files has a use for. Otherwise gives each input its
/// format and its options, and the output those that are meant for it.
void settle_options(ReadOptions read, const Operands& files, Task& task);

std::vector<Input> inputs_at(const std::vector<Path>& paths);
std::vector<Input*> addresses_of(std::vector<Input>& inputs);

/// Throws unless there are no keys, or one for each file.
void check_keys(const std::vector<std::string>& keys, std::size_t files);

/// `open` for an input whose options were settled with those of other files, and so may hold some
/// that are meant for them.
Dataset open_settled(const Input& input, Task& task);

/// Settles the options of a command with one input, and opens that.
Dataset open_for(Input input, Output& output, Task& task);

/// As far as it is known once the input is open.
Outcome outcome_of(const Dataset& input);

/// Saves the result of a command that reshapes, extending any history, and completes its outcome.
Outcome save_reshaped(Dataset result, Outcome read, StepRecord step, const Output& output,
                      Task& task);

}  // namespace adata
