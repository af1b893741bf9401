#pragma once

#include "adata/dataset.hpp"
#include "smf/model/site_results.hpp"

namespace adata::smf::layout {

/// The sites stage, without its history.
Dataset sites_dataset(const std::shared_ptr<const SiteMolecules>& molecules,
                      const SiteResults& results, Task& task);

}  // namespace adata::smf::layout
