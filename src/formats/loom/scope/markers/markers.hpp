#pragma once

#include "formats/loom/scope/clusterings.hpp"

namespace adata::scope {

inline constexpr std::string_view kMarkersPrefix = "ClusterMarkers_";

/// Takes every ClusterMarkers element out of var and varm. One that SCope could not pair with a
/// clustering would break its listing of all looms, so only what `take` hands out is written.
class Markers {
 public:
  Markers(Dataset& dataset, const Mapping& record, Summary& summary);

  /// The mask and metrics of the clustering with this new id, renumbered with its clusters, under
  /// their new names. Lists the metrics in `entry`, named as `old` has them.
  Named<Table> take(const Clustering& clustering, std::size_t id, const Json& old, Json& entry);

  /// Notes what no clustering took.
  void leave_out_the_rest() const;

 private:
  Table renumbered(const Table& table, const std::string& name, const Clustering& clustering) const;

  Mapping elements_;
  const Mapping& record_;
  Summary& summary_;
};

/// Turns the rankings in uns into SCope's tables of markers, one ranking for each clustering.
class RankedMarkers {
 public:
  /// `analysed` is the Dataset as it was ranked. `written` has the loom's genes, and the rankings
  /// are taken out of its uns.
  RankedMarkers(const Dataset& analysed, Dataset& written, Task& task);

  /// The mask and metrics of the clustering with this id, if a ranking gives it any markers. Lists
  /// the metrics in `entry`.
  Named<Table> take(const Clustering& clustering, std::size_t id, Json& entry);

  /// Notes the rankings that no clustering took.
  void leave_out_the_rest(const std::vector<Clustering>& clusterings) const;

 private:
  const Dataset& analysed_;
  const Table genes_;
  Task& task_;
  /// The obs column of each ranking that is left, by its key in uns.
  Named<std::string> columns_;
};

}  // namespace adata::scope
