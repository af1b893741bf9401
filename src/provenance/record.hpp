#pragma once

#include "adata/convert.hpp"

namespace adata {

/// What a history keeps of a step, besides what its caller says of it.
struct Occasion {
  Path output;
  std::string time;
  /// For a file that records none yet.
  std::string registry_version;
};

/// Adds the step to the history in uns["smftools"], starting one if need be, with a fresh snapshot.
void record_step(Dataset& dataset, const StepRecord& step, const Occasion& occasion,
                 const Task& task);

}  // namespace adata
