#pragma once

#include "smf/experiment.hpp"
#include "smf/input/settings.hpp"

namespace adata::smf {

/// Keeps X_pca and X_umap if the settings are those that made them, and otherwise fits them anew.
/// Embedding settings that were not given are taken from the history.
void refresh_embedding(Experiment& experiment, Settings& settings, Task& task);

/// Adds obs.leiden, from X_pca within each reference strand: the groups of reads that stand apart,
/// or with a resolution the communities of their neighbour graph. Labels run on from one reference
/// strand to the next, and reads without coordinates get none.
void cluster_reads(Experiment& experiment, const Settings& settings, Task& task);

}  // namespace adata::smf
