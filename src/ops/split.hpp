#pragma once

#include <map>

#include "adata/selection.hpp"
#include "ops/read_features.hpp"

namespace adata {

/// A Dataset cut along one axis by the values of a column. However many parts are written, each
/// matrix is read once: unless its lines already come group by group, it goes to scratch space.
class Partition {
 public:
  struct Group {
    /// "NA" for missing values.
    std::string label;
    /// Its place in the sorted axis.
    Range positions;
  };

  /// Groups of under `least_size` are noted as left out.
  Partition(Dataset dataset, Axis axis, const std::string& column, Index least_size, Task& task);

  /// In the order in which their labels first occur.
  const std::vector<Group>& groups() const { return groups_; }

  /// Takes a position in `groups()`.
  Dataset part(std::size_t group);

 private:
  Selection find_groups(const std::string& column, Index least_size);
  Element sorted(const std::string& path, const Element& element,
                 const std::vector<Axis>& axes) const;
  Element share_of(const std::string& path, const Element& element, const std::vector<Axis>& axes,
                   std::size_t group);

  Dataset dataset_;
  Axis axis_;
  Task& task_;
  std::vector<Group> groups_;
  Selection order_;
  /// In that order.
  std::optional<ReadFeatures> features_;
  std::map<std::string, Element> sorted_;
  /// The parts of the sparse matrices that are cut across their lines.
  std::map<std::string, std::vector<SparsePtr>> dealt_;
};

}  // namespace adata
