#pragma once

#include "adata/smf.hpp"
#include "formats/format.hpp"
#include "smf/grouping.hpp"
#include "smf/layout/experiment.hpp"

// What the stages share in checking their requests, and in opening and saving their files.
namespace adata::smf {

/// Every stage begins with this, so that a wrong option fails before any work.
void check_request(StageRequest& request, Task& task);

/// Refuses, before any long work, an output that could not hold a stage or may not be written.
void check_stage_output(const Output& output, const std::vector<Path>& inputs);

/// The stage that an input must have reached, and the one that is made of it.
struct Advance {
  const char* from;
  const char* to;
};

/// The frame of every stage after raw: opens the request's input, lets `work` add to it, and saves
/// it with its history. `other_inputs` are further files that the stage reads.
Outcome advance_stage(const StageRequest& request, Advance advance, std::vector<Path> other_inputs,
                      Task& task, const std::function<void(Dataset&)>& work);

}  // namespace adata::smf
