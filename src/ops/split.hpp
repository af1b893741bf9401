#pragma once

#include <map>

#include "adata/model/selection.hpp"

namespace adata {

/// A Dataset cut along one axis by the values of a column. However many parts are written, each
/// matrix is read once: unless the values already come in runs, it is sorted into scratch space.
class Partition {
 public:
  struct Group {
    /// "NA" for missing values.
    std::string label;
    /// Its place in the sorted axis.
    Range positions;
  };

  /// Groups of under `least_size` are reported as left out.
  Partition(Dataset dataset, Axis axis, const std::string& column, Index least_size,
            Context& context);

  /// In the order in which their labels first occur.
  const std::vector<Group>& groups() const { return groups_; }

  Dataset part(const Group& group);

 private:
  Selection find_groups(const std::string& column, Index least_size);
  Element sorted(const std::string& path, const Element& element,
                 const std::vector<Axis>& axes) const;

  Dataset dataset_;
  Axis axis_;
  Context& context_;
  std::vector<Group> groups_;
  Selection order_;
  std::map<std::string, Element> sorted_;
};

}  // namespace adata
