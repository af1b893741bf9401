#pragma once

#include <map>
#include <set>

#include "adata/element.hpp"
#include "adata/summary.hpp"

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

}  // namespace adata::loom
