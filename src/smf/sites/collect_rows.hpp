#pragma once

#include "smf/model/site_results.hpp"
#include "smf/stream/sample_models.hpp"

namespace adata::smf {

/// Gathers a row for each molecule at each site that it covers. The rows' values go to scratch
/// space.
class RowCollector {
 public:
  RowCollector(std::vector<Site> sites, Index flank, Task& task);

  /// Call it for each file in turn.
  void collect(const Source& source, const Origins& origins, const SampleModels& models);
  /// Without states or labels yet. Throws if there is no row.
  SiteMolecules finish();

 private:
  struct Batch;

  Batch rows_of(const std::vector<MateRecords>& molecules, const Source& source,
                const Contigs& contigs, const Origins& origins, const SampleModels& models) const;
  void keep(const Batch& batch);

  Task& task_;
  SiteMolecules all_;
  RegionIndex index_;
  /// For each batch, its first row as they came, and its values.
  std::vector<std::pair<Index, Extent>> values_;
  std::size_t earlier_origins_ = 0;
  SkipCounts skipped_;
};

}  // namespace adata::smf
