#pragma once

#include "adata/dataset.hpp"
#include "smf/layout/stored_table.hpp"
#include "smf/model/footprints.hpp"

namespace adata::smf::layout {

void write_features(Dataset& dataset, const std::shared_ptr<const Experiment>& experiment,
                    const HmmResults& results);

/// The table of features. Subsets and concatenations leave its reads in any order, and its
/// categories too, so all are matched by name.
class StoredFeatures {
 public:
  /// Nothing if the file has none. The experiment must outlive the result.
  static std::optional<StoredFeatures> find(const Dataset& dataset, const Experiment& experiment,
                                            Summary& summary);

  /// Those of the groups that were decoded.
  const std::vector<std::string>& groups() const { return group_names_; }
  /// What Feature::size_class counts in.
  const std::vector<std::string>& classes() const { return class_names_; }

  /// Gives `visit`, on this thread and in the table's order, each feature of a read that the
  /// experiment has. None covers a gap between mates, but some may lie beyond a block that was cut.
  void for_each(Task& task, const std::function<void(const Feature&)>& visit) const;

  Error unsound(std::string problem) const { return table_.unsound(std::move(problem)); }

 private:
  StoredFeatures(StoredTable table, const Experiment& experiment, Summary& summary);
  std::vector<Feature> read(Range positions) const;

  StoredTable table_;
  const Experiment* experiment_;
  Named<ArrayPtr> columns_;
  std::vector<std::string> group_names_;
  std::vector<std::string> class_names_;
  /// What each code of a read and of a group stands for, or -1.
  std::vector<Index> rows_;
  std::vector<Index> groups_;
};

}  // namespace adata::smf::layout
