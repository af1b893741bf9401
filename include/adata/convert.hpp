#pragma once

#include <optional>
#include <string>
#include <vector>

#include "adata/dataset.hpp"
#include "adata/options.hpp"

// From a file to a Dataset and back. Here as everywhere, what else there is to tell goes to the
// task's summary, a bad file or request throws Error, and a stop throws Cancelled.
namespace adata {

/// Describes a file in any format that adata reads. Values are read when they are asked for, so the
/// file must stay as it is for as long as the Dataset is used.
Dataset open(const Input& input, Task& task);

/// Throws if `save` would refuse this output. Call it before any long work.
void check_output(const Output& output, const std::vector<Path>& inputs);

/// Plans, writes and commits. It never writes over one of `inputs`, and its refusals name the
/// first. It fails if a file has changed since it was opened. If it throws, nothing new is left on
/// disk and any older output is whole.
void save(Dataset dataset, const Output& output, const std::vector<Path>& inputs, Task& task);

/// One command's work on a file, for that file's history.
struct StepRecord {
  /// Not empty. For a stage, its `step` in the registry.
  std::string name;
  /// Every setting: scalars, arrays and mappings of them.
  Mapping params;
  std::vector<Path> inputs;
  std::vector<Path> config_files;
  std::vector<std::string> argv;
  /// A stage starts provenance. Any other command only extends what is there.
  bool is_stage = true;
};

/// Saves a Dataset with this step added to the history in uns["smftools"] and a fresh snapshot, and
/// writes the `.schema.yaml` sidecar. Without provenance to start or extend, it only saves.
void save_with_provenance(Dataset dataset, const StepRecord& step, const Output& output,
                          Task& task);

/// What was read and saved.
struct Outcome {
  std::string input_format;
  /// Of the first input.
  Shape shape;
  /// What the rows and the columns are, in the singular.
  std::string row_noun = "cell";
  std::string column_noun = "gene";
  /// Unset if the shape is that which was read, and the command could not have changed it.
  std::optional<Shape> written;
  /// Inputs beyond the first that count as much as it does.
  Index further_inputs = 0;
};

Shape saved_shape(const Dataset& dataset, const Output& output);

/// Converts one file. Any provenance is copied as it is.
Outcome convert(Input input, Output output, Task& task);

}  // namespace adata
