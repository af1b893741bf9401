#pragma once

#include "adata/smf/hmm/annotate.hpp"

namespace adata::smf {

/// Finds where on each reference strand many reads have one kind of feature. Sets uns.hmm_peaks and
/// var.is_in_any_peak.
void add_peaks(const Annotation& annotation, Experiment& experiment, Context& context);

}  // namespace adata::smf
