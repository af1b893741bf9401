#pragma once

#include "adata/dataset.hpp"
#include "smf/model/experiment.hpp"
#include "smf/model/site_results.hpp"

namespace adata::smf::layout {

/// The sites stage, without its history.
Dataset sites_dataset(const std::shared_ptr<const SiteMolecules>& molecules,
                      const SiteResults& results, Task& task);

/// Its label is its place.
struct StoredSite : Region {
  std::string id;
  /// By SiteState.
  std::array<double, 4> molecules;
  ShareEstimate occupancy;
};

/// What the report draws of that stage. A subset of its rows or columns will do.
struct StoredSites {
  /// One group whose positions are the offsets, with a site of one type at each.
  PreprocessedPtr molecules;
  /// Those that the calls are at, as in "GpC,CpG".
  std::string site_types;
  /// One of each for each row.
  std::vector<std::string> site_ids;
  std::vector<std::string> states;
  std::vector<StoredSite> sites;
};

/// Nothing unless the file's history says that it is that stage.
std::optional<StoredSites> read_sites_stage(const Dataset& dataset);

}  // namespace adata::smf::layout
