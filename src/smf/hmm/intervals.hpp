#pragma once

#include <span>
#include <vector>

#include "adata/shape.hpp"
#include "core/file.hpp"
#include "runtime/scratch.hpp"

namespace adata::smf {

/// A stretch of one read, in offsets within its block.
struct ReadInterval {
  Index row;
  std::int32_t begin;
  std::int32_t end;
  /// Its position in FeatureSets::classes().
  std::uint8_t size_class = 0;
  bool merged = false;
  /// Whether it reaches the read's first or last call, or the gap between its mates, and so may be
  /// longer than it seems.
  bool touches_end = false;
};

/// The intervals of all rows in order, kept in scratch space. Once filled, any thread may read it.
class IntervalStore {
 public:
  /// Adds those of the rows from the last ones added up to `end_row`.
  void append(std::span<const ReadInterval> intervals, Index end_row, Scratch& scratch);

  Index size() const { return row_starts_.back(); }
  std::vector<ReadInterval> read(Range positions) const;
  std::vector<ReadInterval> of_rows(Range rows) const {
    return read({row_starts_[rows.begin], row_starts_[rows.end]});
  }

 private:
  struct Piece {
    Range positions;
    Extent bytes;
  };

  std::vector<Index> row_starts_{0};
  std::vector<Piece> pieces_;
};

}  // namespace adata::smf
