#pragma once

#include "adata/dataset.hpp"
#include "smf/model/site_results.hpp"

namespace adata::smf::layout {

/// The sites stage, without its history.
Dataset sites_dataset(const std::shared_ptr<const SiteMolecules>& molecules,
                      const SiteResults& results, Task& task);

/// What the report draws of that stage. A subset of its rows or columns will do.
struct StoredSites {
  /// Consecutive.
  Range offsets;
  /// One of each for each row.
  std::vector<std::string> reads;
  std::vector<std::string> sites;
  std::vector<std::string> samples;
  std::vector<SiteState> states;
  std::vector<double> bound_probabilities;
  /// As in SiteMolecules.
  ArrayPtr calls;
  ArrayPtr base_states;
  /// Above this, a call is modified.
  double threshold = 0.5;
  /// By the site's id.
  std::map<std::string, ShareEstimate> occupancy;
};

/// Nothing unless the file's history says that it is that stage.
std::optional<StoredSites> read_sites_stage(const Dataset& dataset);

}  // namespace adata::smf::layout
