#pragma once

#include "smf/stages.hpp"

namespace adata::smf {

/// Fitted models, each base's state, features as intervals, and peaks.
Outcome run_hmm(StageJob job, Task& task);

}  // namespace adata::smf
