#pragma once

#include "adata/convert.hpp"
#include "model/algorithms/compare.hpp"

namespace adata {

struct Diff {
  /// One for each element whose values or behaviour differ, saying where they first do.
  std::vector<Fact> differences;
  /// What a reader left out of either file.
  std::vector<Fact> not_compared;
  /// Equal content in another form, such as a wider dtype, or the place that a loom has for it.
  std::vector<Fact> changes_of_form;

  /// Only then is either file a safe stand-in for the other.
  bool is_same() const { return differences.empty() && not_compared.empty(); }
};

/// Compares two files as AnnData, whatever their formats and layouts.
Diff diff(const Input& first, const Input& second, Tolerance tolerance, Task& task);

/// Whether `diff` would find no difference between two elements, other than that one is
/// categorical.
bool same_content(const Element& first, const Element& second, Task& task);

}  // namespace adata
