#pragma once

#include "adata/dataset.hpp"
#include "formats/loom/axis_names.hpp"
#include "formats/loom/write/flat_names.hpp"
#include "formats/loom/write/loom_file.hpp"

namespace adata::loom {

/// Fits one axis of a Dataset into a loom's attributes and graphs. Call the steps in the order in
/// which their elements should win a contested name; the constructor places the index first.
class AxisPlanner {
 public:
  AxisPlanner(const Dataset& dataset, const AxisNames& axis, Task& task);

  /// Any attribute, in its final form.
  std::optional<std::string> add(const std::string& name, const std::string& source,
                                 Element element) {
    return attributes_.add(name, source, std::move(element));
  }

  /// The columns of obs or var. Returns those placed, under their names in the loom.
  Named<ArrayPtr> add_columns(const Mapping& columns);

  /// The members of obsm or varm.
  void add_arrays(const Mapping& arrays);

  bool has(const std::string& name) const { return attributes_.members().contains(name); }

  /// Adds the graphs, and gives the result.
  LoomAxis finish() const;

 private:
  bool add_array(const std::string& name, const std::string& source, Element element);
  void name_cells();
  void name_genes();
  void place_index(const std::string& name);
  bool equals_index(const std::string& column) const;
  std::string original_name(const std::string& column) const;

  const Dataset& dataset_;
  const AxisNames& axis_;
  const Table& table_;
  Task& task_;
  FlatNames attributes_;
  ArrayPtr index_;
  /// Columns that are already there as a name attribute.
  std::set<std::string> placed_columns_;
  std::set<std::string> arrays_;
};

/// A column or array as a loom can hold it, warning of what that changes. If it cannot, null, and
/// it is reported as left out.
ArrayPtr plain_values(const Element& element, const std::string& source, Summary& summary);

/// What to give the writer for an element with these plain values: the element, so that its type is
/// recorded, unless the values were rounded and would then pass for exact.
Element recordable(const Element& element, const ArrayPtr& plain);

}  // namespace adata::loom
