#pragma once

#include "adata/dataset.hpp"
#include "smf/model/experiment.hpp"

namespace adata::smf::layout {

/// Throws, naming what the file lacks and the command that makes it, unless it has reached `stage`.
/// The readers of this folder rely on that.
void check_stage(const Dataset& dataset, const std::string& stage);

/// As the history records them. One that is at its default counts as not given.
Options read_options(const Dataset& dataset);

/// For work that does not measure along the reference, so that a block may lack positions.
std::shared_ptr<const Experiment> read_experiment(const Dataset& dataset);

/// For work that does. A file that does not record the gaps between mates is read to find them.
std::shared_ptr<const Experiment> read_located_experiment(const Dataset& dataset, Task& task);

/// The same with the results of preprocess, which must have left some read to use.
PreprocessedPtr read_preprocessed(const Dataset& dataset, Task& task);

/// The same for a file of any stage, whatever it has left.
PreprocessedPtr read_any_stage(const Dataset& dataset, Task& task);

}  // namespace adata::smf::layout
