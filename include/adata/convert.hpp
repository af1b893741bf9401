#pragma once

#include <optional>
#include <string>
#include <vector>

#include "adata/dataset.hpp"
#include "adata/options.hpp"
#include "adata/task.hpp"

// From a file to a Dataset and back. Here as everywhere, what else there is to tell goes to the
// task's summary, a bad file or request throws Error, and a stop throws Cancelled.
namespace adata {

/// Describes a file in any format that adata reads. Values are read when they are asked for, so the
/// file must stay as it is for as long as the Dataset is used. An option that its format has no use
/// for is a UsageError.
Dataset open(const Input& input, Task& task);

/// Throws if `save` would refuse this output. Call it before any long work.
void check_output(const Output& output, const std::vector<Path>& inputs);

/// Plans, writes and commits. It never writes over one of `inputs`, and its refusals name the
/// first. It fails if a file has changed since it was opened. If it throws, nothing new is left on
/// disk and any older output is whole. X and the layers must have a row for each of obs and a
/// column for each of var. To be saved in place, the output must be the first input, and the task's
/// summary must list nothing as left out.
void save(Dataset dataset, Output output, const std::vector<Path>& inputs, Task& task);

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

/// A result that is one plain file, such as a table or a page. It appears whole or not at all, and
/// is gzipped if its name ends in .gz.
struct FileOutput {
  Path path;
  bool overwrite = false;
};

/// What a command read and saved.
struct Outcome {
  /// For people, such as "loom (SCope)".
  std::string input_format;
  /// Of the first input.
  Shape shape;
  /// What the rows and the columns are: cells and genes, or in footprinting reads and positions.
  std::string row_noun = "cell";
  std::string column_noun = "gene";
  /// Empty if no Dataset was to be saved.
  std::string output_format;
  /// The shape of the output. Commands that reshape always set it, and others only if it differs.
  std::optional<Shape> written;
  /// How many files were concatenated after the first.
  Index further_inputs = 0;
  /// The files that were saved in place of the output, if each modality needed its own.
  std::vector<Path> outputs;
};

struct ConvertRequest {
  Input input;
  Output output;
};

/// Converts one file. Any provenance is copied as it is. If the output cannot hold the input's
/// several modalities, each goes to a file of its own: out.NAME.h5ad for out.h5ad.
Outcome convert(ConvertRequest request, Task& task);

/// The names that an Input's format may have, and those for an Output's.
std::vector<std::string> readable_formats();
std::vector<std::string> writable_formats();

/// Puts scratch space beside the output, if there is one and `resources` name no folder. The
/// system's temporary folder is often small, or memory, on the machines that need to spill.
Resources spilling_beside(const Path& output, Resources resources = {});

}  // namespace adata
