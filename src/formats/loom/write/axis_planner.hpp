#pragma once

#include <map>
#include <set>

#include "formats/loom/axis_names.hpp"
#include "formats/loom/write/loom_file.hpp"

namespace adata::loom {

/// One of a loom's groups, whose members come from several places in AnnData. The first to ask for
/// a name gets it, and any other is left out by name.
class FlatNames {
 public:
  FlatNames(std::string group, Summary& summary) : group_(std::move(group)), summary_(summary) {}

  /// `source` is the element's path in AnnData. Returns the name given, if any.
  std::optional<std::string> add(const std::string& name, const std::string& source,
                                 Element element);

  /// Names that are about to be asked for, and so must not be given to an element that is renamed.
  void expect(const std::vector<std::string>& names) {
    expected_.insert(names.begin(), names.end());
  }

  const Mapping& members() const { return members_; }

 private:
  std::string group_;
  Summary& summary_;
  Mapping members_;
  std::map<std::string, std::string> sources_;
  std::set<std::string> expected_;
};

/// Fits one axis of a Dataset into a loom's attributes and graphs. Of elements that want one name,
/// the one added first gets it. The constructor adds the index.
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
/// it is noted as left out.
ArrayPtr plain_values(const Element& element, const std::string& source, Summary& summary);

/// What to give the writer for an element with these plain values: the element, so that its type is
/// recorded, unless the values were rounded and would then pass for exact.
Element recordable(const Element& element, const ArrayPtr& plain);

}  // namespace adata::loom
