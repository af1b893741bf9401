#pragma once

#include "adata/smf.hpp"
#include "formats/format.hpp"
#include "smf/layout/experiment.hpp"
#include "smf/layout/grouping.hpp"

// What the stages share in checking their requests, and in opening and saving their files.
namespace adata::smf {

inline std::string name_of(Stages stage) {
  return std::string(kStageNames.at(static_cast<std::size_t>(stage)));
}

/// Every stage begins with this, so that a wrong option fails before any work.
void check_request(StageRequest& request, Task& task);

/// Refuses, before any long work, an output that could not hold a stage or may not be written.
void check_stage_output(const Output& output, const std::vector<Path>& inputs);

/// Stores any grouping that is given, for this stage and the later ones. A repeated read name gets
/// a number, since features and duplicates name their reads.
void label_reads(Dataset& dataset, const SampleOptions& options, Summary& summary);

/// Writes a stage with its history. `inputs` are all the files that it was made from.
Outcome save_stage(Dataset dataset, Stages stage, const StageRequest& request,
                   const std::vector<Path>& inputs, const Output& output, Task& task);

/// The frame of every stage after raw: opens the request's input, lets `work` add to it, and saves
/// it with its history. `other_inputs` are further files that the stage reads.
Outcome advance_stage(const StageRequest& request, Stages making, std::vector<Path> other_inputs,
                      Task& task, const std::function<void(Dataset&)>& work);

}  // namespace adata::smf
