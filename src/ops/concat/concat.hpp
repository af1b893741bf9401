#pragma once

#include "adata/dataset.hpp"

namespace adata {

enum class Join { Inner, Outer };

/// Which members are kept of those that do not lie along the joined axis: none; those equal in all
/// inputs; those equal wherever they occur; the first of each name; or those that only one has.
enum class Merge { Drop, Same, Unique, First, Only };

struct ConcatOptions {
  Axis axis = Axis::Rows;
  Join join = Join::Inner;
  /// A new column that gives each row its input's key. Empty: none.
  std::string label;
  /// If set, each name gets this and its input's key appended.
  std::optional<std::string> index_unique;
  /// For what an outer join adds to a matrix. Unset: zero if it is sparse, else NaN.
  std::optional<double> fill;
  Merge merge = Merge::Drop;
  Merge uns_merge = Merge::Drop;
};

struct ConcatInput {
  Dataset dataset;
  /// For messages.
  std::string file;
  std::string key;
};

/// Joins one or more Datasets as anndata.concat does, but keeps graphs and every column of the
/// joined axis. Sparse matrices come out with that axis as their major one.
Dataset concatenated(const std::vector<ConcatInput>& inputs, const ConcatOptions& options,
                     Task& task);

}  // namespace adata
