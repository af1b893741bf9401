#pragma once

#include <map>
#include <set>

#include "formats/format.hpp"
#include "model/algorithms/compare.hpp"

namespace adata {

/// Pairs of matrices whose values proved equal, and need not be read again.
class EqualMatrices {
 public:
  bool has(const Element& a, const Element& b) const {
    return known_.contains({identity_of(a), identity_of(b)});
  }
  void add(const Element& a, const Element& b) {
    known_.insert({{identity_of(a), identity_of(b)}, {a, b}});
  }

 private:
  /// The matrices are kept alive, so that nothing else can take their addresses.
  std::map<std::pair<const void*, const void*>, std::pair<Element, Element>> known_;
};

/// Two files on their way to being compared. A format that keeps some things in another place than
/// AnnData does, or twice, rearranges the Datasets so that like is compared with like. It sets
/// nothing aside unless it found the values elsewhere, and lists each such move as a change of
/// form.
struct Pairing {
  struct Side {
    const Format* format;
    Input input;
    Dataset dataset;
  };

  Side first;
  Side second;
  Tolerance tolerance;
  Task& task;
  /// How the comparison opens a file, and how it tells whether two elements are the same.
  Dataset (*open)(const Input&, Task&);
  bool (*same_content)(const Element&, const Element&, Task&);

  std::vector<Fact> changes_of_form;
  /// Paths of texts that are to be compared as JSON.
  std::set<std::string> json_texts;
  EqualMatrices equal_matrices;

  /// Each side beside the other.
  std::array<std::pair<Side&, Side&>, 2> both_ways() {
    return {{{first, second}, {second, first}}};
  }
};

}  // namespace adata
