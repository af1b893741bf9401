#pragma once

#include "adata/model/sparse.hpp"
#include "adata/store/node.hpp"

namespace adata::anndata {

/// A CSR or CSC group. Reading checks its pointers and indices, and sorts and sums where needed.
class StoredSparse : public SparseMatrix {
 public:
  struct Parts {
    ArrayPtr data;
    ArrayPtr indices;
    ArrayPtr indptr;
  };

  StoredSparse(Parts parts, Shape shape, Axis major, Origin origin);

  const Parts& parts() const { return parts_; }

  std::shared_ptr<const SparseReader> open(Context& context) const override;

  /// Whether the parts are already what we would write: indices that ascend within each line, and
  /// nothing beyond the last. Reads the indices.
  bool is_canonical(Context& context) const;

  /// Throws if an index lies off its axis, whatever the pointers say.
  void check_index_range() const;

 private:
  Parts parts_;
  Origin origin_;
};

/// Checks what can be checked from metadata alone.
SparsePtr decode_sparse(const Node& group, Axis major, Report& report);

/// The same for a group that keeps its shape elsewhere than in an attribute.
SparsePtr decode_sparse(const Node& group, const Shape& shape, Axis major, Report& report);

/// Throws unless it is two possible lengths. It may be null.
Shape sparse_shape(const ArrayPtr& stated);

}  // namespace adata::anndata
