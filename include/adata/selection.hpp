#pragma once

#include <memory>
#include <vector>

#include "adata/dataset.hpp"

// Choosing and reordering positions along an axis, as views. None reads until it is read.
namespace adata {

/// For each position of a result, the position of the source that it has, or a *gap*. Copies are
/// cheap.
class Selection {
 public:
  static constexpr std::int32_t kGap = -1;

  /// Positions may repeat and come in any order.
  Selection(std::vector<std::int32_t> positions, Index source_length);

  /// Consecutive positions. Those outside the source are gaps.
  static Selection of_range(Range range, Index source_length);
  /// The positions whose flag is not zero.
  static Selection of_flags(const std::vector<std::uint8_t>& keep);

  Index size() const { return positions_ ? std::ssize(*positions_) : source_length_; }
  Index source_length() const { return source_length_; }
  std::int32_t operator[](Index i) const {
    return positions_ ? (*positions_)[i] : static_cast<std::int32_t>(i);
  }

  bool is_everything() const { return !positions_; }
  bool has_gaps() const { return has_gaps_; }
  /// Whether, gaps aside, each position is above the one before. Only then can a source be
  /// streamed.
  bool ascends() const { return ascends_; }

  /// The same result in two steps: the distinct positions in ascending order, then their order.
  /// It is worked out once, and copies share it.
  std::pair<Selection, Selection> sorted_then_ordered() const;

  /// The same, but the first step ascends only from one *pile* of kPile source positions to the
  /// next, and within each has the final order. So any part of the result is one run of each pile.
  static constexpr Index kPile = Index{1} << 16;
  std::pair<Selection, Selection> piled_then_ordered() const;

 private:
  struct TwoSteps;

  /// Null for every position in order.
  std::shared_ptr<const std::vector<std::int32_t>> positions_;
  std::shared_ptr<TwoSteps> two_steps_;
  Index source_length_;
  bool has_gaps_ = false;
  bool ascends_ = true;
};

/// Gaps get `fill`, one value of the array's dtype, or without it zero or "". Rows out of order are
/// copied to scratch space at the first read.
ArrayPtr selected(const ArrayPtr& array, Axis axis, const Selection& selection, Task& task,
                  const Values& fill = {});

/// Gaps are empty. Lines out of order are copied to scratch space on opening.
SparsePtr selected(const SparsePtr& matrix, Axis axis, const Selection& selection);

/// Selects from anything with rows; of a Table it always takes rows. A gap in a 1-D column is a
/// missing value, so integers, booleans and text become nullable. A gap in an array of more axes is
/// NaN, so integers become floats. Throws Unsupported for mappings and opaque elements.
Element selected(const Element& element, Axis axis, const Selection& selection, Task& task);
Table selected(const Table& table, const Selection& rows, Task& task);

/// Replaces every element that lies along one axis of a Dataset. `change` gets its path and which
/// of its own axes do, and may return Null to remove a member of a slot. A matrix that appears
/// twice is changed once. For Axis::Columns, raw is left out, since it has genes of its own.
using AlignedChange =
    std::function<Element(const std::string& path, const Element&, const std::vector<Axis>&)>;
Dataset with_aligned(Dataset dataset, Axis axis, const AlignedChange& change);

}  // namespace adata
