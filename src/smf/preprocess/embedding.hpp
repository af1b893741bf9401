#pragma once

#include "adata/smf/preprocess/quality_control.hpp"

namespace adata::smf {

/// Adds X_pca and X_umap, fitted for each reference strand to the `used` reads at its valid
/// `sites`. Other reads get NaN.
void embed_reads(Experiment& experiment, const ReadCalls& calls, const RowFlags& used,
                 SiteFlags sites, const Settings& settings, Context& context);

}  // namespace adata::smf
