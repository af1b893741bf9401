#pragma once

#include "adata/dataset.hpp"
#include "smf/model/calls.hpp"

namespace adata::smf {

/// For each group, the value above which a call at each column of its block is a 1.
using Thresholds = std::vector<std::vector<float>>;

/// Fixed, or for direct calls fitted to controls if the options ask; fitted ones are added to var.
Thresholds choose_thresholds(const Experiment& experiment, Dataset& dataset,
                             const ThresholdOptions& options, const ControlOptions& controls,
                             Task& task);

/// Adds nan0_0minus1 and, for direct calls, binarized_methylation, as views of X.
void add_binary_layers(const Experiment& experiment, Dataset& dataset, Thresholds thresholds);

}  // namespace adata::smf
