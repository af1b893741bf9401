#pragma once

#include <memory>

#include "adata/sparse.hpp"

namespace adata {

/// Entries in any order, as parallel arrays.
struct Entries {
  Buffer<std::int32_t> lines;
  Buffer<std::int32_t> indices;
  Values values;

  explicit Entries(DType dtype) : values(dtype, 0) {}

  Index size() const { return std::ssize(lines); }
  void resize(Index size);
  void reserve(Index size);

  static std::size_t bytes_each(DType dtype) { return 2 * sizeof(std::int32_t) + size_of(dtype); }
};

/// Groups entries, all of which lie in `lines`, by line. Each line keeps them in the order given,
/// so the block is canonical only if that order was.
SparseBlock group_by_line(const Entries& entries, Range lines);

/// An external sort from entries in any order to a matrix readable by lines. Each batch is sorted
/// into a run on disk, and a read gathers its lines from every run. Within a line, entries keep the
/// order in which they were added.
class EntrySorter {
 public:
  EntrySorter(DType dtype, Index lines, Task& task);

  /// Sorts and spills a batch on any thread. The result must run on the sorter's own thread, and
  /// the batch counts as added then.
  OrderedQueue::Finish add(const Entries& batch) const;

  ReaderPtr finish();

 private:
  class Runs;

  std::shared_ptr<Runs> runs_;
  Task& task_;
};

}  // namespace adata
