#pragma once

#include "adata/dataset.hpp"
#include "smf/model/footprints.hpp"

namespace adata::smf::layout {

/// For errors about the models that were read.
inline constexpr const char* kModelsPath = "uns/hmm_models";

/// Replaces the results of an earlier run. The features are computed from the experiment as they
/// are written.
void write_hmm(Dataset& dataset, const std::shared_ptr<const Experiment>& experiment,
               const HmmResults& results);

/// Empty if the file has none. A parameter that only other models have is NaN.
std::vector<ModelRecord> read_models(const Dataset& dataset);

/// The places and scores of those on these groups.
std::vector<Peak> read_peaks(const Dataset& dataset, const std::vector<ReadGroup>& groups);

/// Float32, of X's shape: the posterior of being accessible. Null unless it was asked for.
ArrayPtr find_posteriors(const Dataset& dataset);

bool has_states(const Dataset& dataset);

/// Gives `visit` each row's part of HmmResults::states, on all threads.
void for_each_read_state(const Dataset& dataset, const Experiment& experiment, Task& task,
                         const std::function<void(Index row, std::span<const std::int8_t>)>& visit);

}  // namespace adata::smf::layout
