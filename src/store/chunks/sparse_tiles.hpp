#pragma once

#include "adata/sparse.hpp"
#include "store/store_writer.hpp"

namespace adata {

/// Stores a sparse matrix as a dense array in small unshuffled chunks, without ever spelling out
/// its zeros: chunks with no entries are not written, and deflate streams are made from the
/// entries. CSR and CSC cost the same, since chunks may be written in any order.
///
/// `hints.chunk` may have up to 65,536 items. It is narrowed if that many lines would be too large.
void add_as_dense(StoreWriter& store, const std::string& path, const SparseMatrix& matrix,
                  const Attributes& attributes, const StorageHints& hints);

}  // namespace adata
