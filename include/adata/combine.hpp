#pragma once

#include <string>
#include <vector>

#include "adata/convert.hpp"
#include "adata/reshape.hpp"

// The commands that make files of other files. Each throws a UsageError for options that contradict
// each other or that no file has a use for, and refuses its output before any long work. An input's
// history is extended by the command, with the request's `argv` as its command line.
namespace adata {

struct AttachRequest {
  /// The analysed object. Its options are those of the sources too.
  Input input;
  std::vector<Path> sources;
  Output output;
  AttachOptions options;
  /// Each source's sample, as the input calls it; or none.
  std::vector<std::string> keys;
  std::vector<std::string> argv;
};

/// Opens the files, and saves what `attached` makes of them.
Outcome attach(AttachRequest request, Task& task);

struct ConcatRequest {
  std::vector<Path> inputs;
  Output output;
  ConcatOptions options;
  /// One for each input. Empty: the files' bare names, or their paths if those repeat.
  std::vector<std::string> keys;
  /// For every input, but its layout is that of the result.
  ReadOptions reading;
  std::vector<std::string> argv;
};

/// Opens the files, and saves what `concatenated` makes of them. It warns if the result has the
/// history of a stage, but not all of that stage's keys.
Outcome concat(ConcatRequest request, Task& task);

struct SubsetRequest {
  Input input;
  /// Either a path, or `in_place`, which is only for h5ad files and Zarr folders.
  Output output;
  /// At least one filter must be given.
  SubsetOptions options;
  std::vector<std::string> argv;

  /// The file that is written.
  const Path& target() const { return output.in_place ? input.path : output.path; }
};

/// Opens the file, and saves what the `subset` of a Dataset keeps.
Outcome subset(SubsetRequest request, Task& task);

struct SplitRequest {
  Input input;
  /// Its path is the folder for the parts. Without a format, they have the input's, or else h5ad.
  Output output;
  /// Each of its values makes a part.
  std::string column;
  Axis axis = Axis::Rows;
  /// Smaller groups are left out.
  unsigned least_size = 1;
  /// Added to each file's name, before the extension.
  std::string suffix;
  bool no_manifest = false;
  std::vector<std::string> argv;

  /// The CSV file that lists the parts.
  Path manifest() const;
};

struct SplitOutcome {
  struct Part {
    /// "NA" for missing values.
    std::string label;
    Path path;
    /// Along the axis that was split.
    Index size;
  };

  Outcome read;
  /// In the order in which their labels first occur.
  std::vector<Part> parts;
};

/// Reads the input once. If it throws, the files that it had added are removed again.
SplitOutcome split(SplitRequest request, Task& task);

}  // namespace adata
