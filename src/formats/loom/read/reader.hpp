#pragma once

#include <functional>

#include "adata/options.hpp"
#include "formats/loom/axis_names.hpp"
#include "formats/loom/recorded_types.hpp"
#include "store/node.hpp"

namespace adata::loom {

/// Walks a loom's groups, and keeps whatever has no slot of its own for `uns["loom"]`.
class Leftovers {
 public:
  Leftovers(const ReadOptions& options, Task& task)
      : types_(options.detail != Detail::Everything, task), summary_(task.summary()) {}

  /// Visits the members of a group, if it exists. One that proves Unsupported is left out by name.
  void for_each_member(const NodePtr& group,
                       const std::function<void(const std::string& name, const NodePtr&)>& visit);

  /// Visits a group's datasets, then those of its subgroups under names like "subgroup_dataset".
  void for_each_dataset(
      const NodePtr& group,
      const std::function<void(const std::string& name, const Node&, bool nested)>& visit);

  /// A dataset as a value, or a group as a mapping of such.
  Element read_tree(const NodePtr& node);

  /// A node's HDF5 attributes as values.
  Mapping read_attributes(const Node& node);

  /// Keeps a node under `extra`, at its path in the file.
  void keep(const NodePtr& node);
  void keep(const std::string& path, Element element);

  /// Keeps the HDF5 attributes of a node that is not the root under `hdf5_attrs`.
  void keep_attributes_of(const Node& node);

  /// `uns["loom"]` so far.
  Mapping& kept() { return kept_; }

  Summary& summary() { return summary_; }
  const TypeRestorer& types() const { return types_; }

 private:
  TypeRestorer types_;
  Summary& summary_;
  Mapping kept_;
};

/// Sets obs and obsm, or var and varm, from the attributes of an axis.
void read_axis(const Node& root, const AxisNames& axis, Index length, const ReadOptions& options,
               Dataset& dataset, Leftovers& leftovers);

/// The graphs on one axis as CSR matrices. One that cannot be right is left out by name.
Mapping read_graphs(const Node& root, const AxisNames& axis, Index length,
                    const ReadOptions& options, Leftovers& leftovers, Task& task);

}  // namespace adata::loom
