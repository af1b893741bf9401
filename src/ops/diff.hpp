#pragma once

#include "adata/model/compare.hpp"
#include "adata/ops/open.hpp"

namespace adata {

struct Diff {
  /// One for each element whose content differs, saying where it first does.
  std::vector<Fact> differences;
  /// Elements with equal values in another form: another dtype, index name or order of columns.
  std::vector<Fact> changes_of_form;
};

/// Compares two files as AnnData, whatever their formats and layouts, reading each value once. An
/// element that only one of them has, or that could not be read from one, is a difference.
Diff diff(const Input& first, const Input& second, Tolerance tolerance, const Resources& resources);

/// Whether `diff` would find no difference between two elements.
bool same_content(const Element& first, const Element& second, Context& context);

}  // namespace adata
