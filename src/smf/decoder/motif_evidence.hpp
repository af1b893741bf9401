#pragma once

#include "smf/decoder/segments.hpp"

namespace adata::smf {

/// `chances` are those of a model of lengths, along the bases of `span`.
MotifEvidence evidence_at(Range motif, Range span, const Chances& chances,
                          const CallEvidence& evidence);

}  // namespace adata::smf
