#pragma once

#include <functional>
#include <vector>

#include "adata/shape.hpp"

namespace adata::smf {

/// Which rows are one read. A read has a row in each region that it reaches, but counts once.
class Molecules {
 public:
  using RowTest = std::function<bool(Index row)>;

  Molecules() = default;
  /// For each row, the first row of its read.
  explicit Molecules(std::vector<Index> first_rows) : first_rows_(std::move(first_rows)) {}

  Index first_row(Index row) const { return first_rows_[row]; }

  Index count() const;
  /// The reads of which any row passes.
  Index count_if(const RowTest& test) const;
  /// The reads that these rows belong to.
  Index count_among(std::vector<Index> rows) const;

  /// One row of each read, ascending: its first that is preferred, or else its first.
  std::vector<Index> one_row_each(const RowTest& is_preferred) const;

 private:
  std::vector<Index> first_rows_;
};

}  // namespace adata::smf
