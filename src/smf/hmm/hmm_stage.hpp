#pragma once

#include "adata/smf/stages.hpp"

namespace adata::smf {

std::span<const Setting> hmm_settings();

/// Fitted models, each base's state, features as intervals, and peaks.
Outcome run_hmm(StageJob job, Context& context);

}  // namespace adata::smf
