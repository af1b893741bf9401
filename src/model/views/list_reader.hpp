#pragma once

#include "adata/array.hpp"
#include "adata/sparse.hpp"

namespace adata {

/// Reads lines whose entries lie one after another in two lists: their indices, as Int32, and their
/// values. It knows where each line starts, and so can fetch some lines without the others.
class ListReader : public SparseReader, public std::enable_shared_from_this<ListReader> {
 public:
  /// Without `values`, blocks have none.
  ListReader(std::vector<std::int64_t> offsets, ArrayPtr indices, ArrayPtr values)
      : offsets_(std::move(offsets)), indices_(std::move(indices)), values_(std::move(values)) {}

  /// Reads a matrix once, and keeps its lists in scratch space, where any line is cheap.
  static ReaderPtr spill(const SparseReader& source, Index lines, DType dtype, Task& task);

  const std::vector<std::int64_t>& offsets() const { return offsets_; }
  const ArrayPtr& indices() const { return indices_; }
  const ArrayPtr& values() const { return values_; }

  Range slab_from(Index begin, std::size_t bytes) const override;
  SparseBlock read(Range lines, std::size_t bytes) const override;
  ReaderPtr with_lines(const Selection& lines) const override;
  ReaderPtr with_indices(const Selection& indices) const override;

 private:
  std::vector<std::int64_t> offsets_;
  ArrayPtr indices_;
  ArrayPtr values_;
  /// Bounds the time of one read, where few entries are picked from many chunks.
  std::size_t most_slab_bytes_ = std::numeric_limits<std::size_t>::max();
};

}  // namespace adata
