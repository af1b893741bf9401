#pragma once

#include "smf/hmm/annotate.hpp"

namespace adata::smf {

/// Finds where on each reference strand more reads have one kind of feature than chance allows.
/// Sets uns.hmm_peaks and var.is_in_any_peak.
void add_peaks(const Annotation& annotation, Experiment& experiment, Task& task);

}  // namespace adata::smf
