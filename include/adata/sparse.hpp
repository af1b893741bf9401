#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>

#include "adata/ordered_queue.hpp"
#include "adata/values.hpp"

// A sparse matrix is read along its *major* axis: rows for CSR, columns for CSC. One position on
// that axis is a *line*, and a stored value with its position on the *minor* axis is an *entry*.
namespace adata {

enum class Axis { Rows, Columns };

constexpr Axis other(Axis axis) { return axis == Axis::Rows ? Axis::Columns : Axis::Rows; }

/// The longest axis that a matrix may have.
inline constexpr Index kMaxAxisLength = std::numeric_limits<std::int32_t>::max();

/// Refuses a matrix with a longer axis.
void check_axes(const Shape& shape);

/// Consecutive lines, with their entries as the source has them: in any order, and perhaps several
/// at one index. The value there is their sum, but some tools keep a record in each. Code that
/// needs one entry at a position reads the matrix through `merged`.
struct SparseBlock {
  Range lines;
  /// Line `lines.begin + i` has the entries offsets[i] to offsets[i + 1]; offsets[0] is 0.
  std::vector<std::int64_t> offsets{0};
  Buffer<std::int32_t> indices;
  Values values;

  Index entries() const { return offsets.back(); }
};

/// Whether the block is *canonical*: within each line, indices ascend and none repeats.
bool indices_ascend(const SparseBlock& block);
bool indices_ascend(std::span<const std::int32_t> line);

/// The line of each entry.
Buffer<std::int32_t> lines_of_entries(const SparseBlock& block);

/// Appends the ends of some lines, given where each starts and the last ends.
void append_offsets(std::vector<std::int64_t>& offsets, std::span<const std::int64_t> more);

/// Appends the lines `part`, counted from the start of `source`. The caller updates `block.lines`.
void append_lines(SparseBlock& block, const SparseBlock& source, Range part);

/// The block in no more than twice the memory that it needs, for keeping after most of its entries
/// were dropped.
SparseBlock without_spare_room(SparseBlock block);

/// Sorts each line by index. Repeated entries stay, in their order.
void sort_lines(SparseBlock& block);

/// Sorts each line and sums repeated entries, as SciPy does.
void make_canonical(SparseBlock& block);

class Selection;
class SparseReader;
using ReaderPtr = std::shared_ptr<const SparseReader>;

/// The state needed to read one matrix. Its methods are thread-safe.
class SparseReader {
 public:
  virtual ~SparseReader() = default;

  /// The lines from `begin` that are best read together within about `bytes`: at least one.
  virtual Range slab_from(Index begin, std::size_t bytes) const = 0;

  /// Reads `lines`. A reader that learns their size only by reading may stop short on reaching
  /// `bytes`, but returns at least one line.
  virtual SparseBlock read(Range lines, std::size_t bytes) const = 0;

  /// A reader of only these lines, or of only the entries at these indices, renumbered. The indices
  /// ascend, without gaps. It is null unless this reader has a quicker way than to read everything.
  virtual ReaderPtr with_lines(const Selection& /*lines*/) const { return nullptr; }
  virtual ReaderPtr with_indices(const Selection& /*indices*/) const { return nullptr; }

  SparseBlock read_all(Range lines) const {
    return read(lines, std::numeric_limits<std::size_t>::max());
  }
};

/// `SparseReader::slab_from` for readers that know where every line starts.
Range slab_by_offsets(std::span<const std::int64_t> offsets, Index begin, DType dtype,
                      std::size_t bytes);

/// Describes a sparse matrix. Its dtype is never Float16 or String.
class SparseMatrix {
 public:
  SparseMatrix(DType dtype, Shape shape, Axis major, std::optional<Index> entries = std::nullopt)
      : dtype_(dtype), shape_(std::move(shape)), major_(major), entries_(entries) {
    require(shape_.size() == 2, "two axes for a sparse matrix");
  }
  virtual ~SparseMatrix() = default;

  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  Axis major() const { return major_; }
  Index lines() const { return shape_[major_ == Axis::Rows ? 0 : 1]; }
  Index line_length() const { return shape_[major_ == Axis::Rows ? 1 : 0]; }

  /// An upper bound on the entries, if one is known without reading.
  std::optional<Index> entries() const { return entries_; }

  /// May be costly: a view that must sort does so here.
  virtual ReaderPtr open(Task& task) const = 0;

 private:
  DType dtype_;
  Shape shape_;
  Axis major_;
  std::optional<Index> entries_;
};

using SparsePtr = std::shared_ptr<const SparseMatrix>;

struct ScanOptions {
  /// Above 1, blocks are whole multiples of this many lines, whatever their size.
  Index step = 1;
  /// The most bytes of one block. 0: Runtime::slab_bytes().
  std::size_t slab_bytes = 0;
};

/// Reads all lines in parallel. `work` gets each block on any thread, and what it returns runs on
/// this thread in the order of the lines.
void scan(const SparseReader& reader, Index lines, Task& task,
          const std::function<OrderedQueue::Finish(SparseBlock)>& work, ScanOptions options = {});
/// The same for some of the lines.
void scan(const SparseReader& reader, Range lines, Task& task,
          const std::function<OrderedQueue::Finish(SparseBlock)>& work, ScanOptions options = {});

}  // namespace adata
