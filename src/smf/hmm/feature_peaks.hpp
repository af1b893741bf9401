#pragma once

#include "smf/hmm/annotate.hpp"

namespace adata::smf {

/// Finds where on each reference strand more reads have one kind of feature than chance allows.
std::vector<Peak> find_feature_peaks(const Annotation& annotation, Task& task);

}  // namespace adata::smf
