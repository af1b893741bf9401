#pragma once

#include "formats/loom/scope/markers/ranking.hpp"

namespace adata::scope {

/// Turns the rankings in uns into SCope's tables of markers, one ranking for each clustering.
class RankedMarkers {
 public:
  /// `analysed` is the Dataset as it was ranked. `written` has the loom's genes, and the rankings
  /// are taken out of its uns.
  RankedMarkers(const Dataset& analysed, Dataset& written, Task& task);

  /// The mask and metrics of the clustering with this id, if a ranking gives it any markers. Lists
  /// the metrics in `entry`.
  Named<Table> take(const Clustering& clustering, std::size_t id, Json& entry);

  /// Reports the rankings that no clustering took.
  void leave_out_the_rest(const std::vector<Clustering>& clusterings) const;

 private:
  const Dataset& analysed_;
  const Table genes_;
  Task& task_;
  /// The obs column of each ranking that is left, by its key in uns.
  Named<std::string> columns_;
};

}  // namespace adata::scope
