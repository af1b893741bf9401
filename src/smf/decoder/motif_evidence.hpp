#pragma once

#include "smf/decoder/segments.hpp"

namespace adata::smf {

/// `chances` are those of the model with these `runs`, along the bases of `span`.
MotifEvidence evidence_at(Range motif, Range span, const Chances& chances,
                          const CallEvidence& evidence, const numeric::RunModel& runs);

}  // namespace adata::smf
