#pragma once

#include "adata/sparse.hpp"
#include "store/node.hpp"

namespace adata::anndata {

/// A CSR or CSC group. Reading checks its pointers and indices, and changes no entry.
class StoredSparse : public SparseMatrix {
 public:
  struct Parts {
    ArrayPtr data;
    ArrayPtr indices;
    ArrayPtr indptr;
  };

  StoredSparse(Parts parts, Shape shape, Axis major, Origin origin);

  const Parts& parts() const { return parts_; }

  std::shared_ptr<const SparseReader> open(Task& task) const override;

  struct Survey {
    bool canonical;
    /// Whether the arrays go on beyond the last line's end.
    bool has_unused;
  };
  /// Reads and checks the pointers and the indices.
  Survey survey(Task& task) const;
  /// Throws if an index lies off its axis, whatever the pointers say.
  void check_index_range() const;

 private:
  Parts parts_;
  Origin origin_;
};

/// A SparseMatrix or a WideSparse. Checks what can be checked from metadata alone.
Element decode_sparse(const Node& group, Axis major, Summary& summary);

/// The same for a group that keeps its shape elsewhere than in an attribute, and is not wide.
SparsePtr decode_sparse(const Node& group, const Shape& shape, Axis major, Summary& summary);

/// Throws unless it is two possible lengths. It may be null.
Shape sparse_shape(const ArrayPtr& stated);

}  // namespace adata::anndata
