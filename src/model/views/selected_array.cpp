#include <algorithm>

#include "adata/held.hpp"
#include "adata/selection.hpp"
#include "model/views/spilled.hpp"

namespace adata {
namespace {

/// A position of the source, and where in the box that is being read it goes.
struct Move {
  Index from;
  Index to;

  auto operator<=>(const Move&) const = default;
};

Shape with_length(Shape shape, std::size_t axis, Index length) {
  shape[axis] = length;
  return shape;
}

bool is_held(const Array& array) { return dynamic_cast<const HeldArray*>(&array) != nullptr; }

class SelectedArray : public Array {
 public:
  SelectedArray(const ArrayPtr& source, std::size_t axis, const Selection& selection, Values fill)
      : Array(source->dtype(), with_length(source->shape(), axis, selection.size()),
              // Columns in any order come from all over a row, so rows are best read whole.
              axis > 0 && !selection.ascends()
                  ? with_length(source->grain(), axis, selection.size())
                  : source->grain()),
        source_(source),
        axis_(axis),
        selection_(selection),
        fill_(std::move(fill)) {}

  Values values_in(const Box& box) const override {
    const Index size = volume(box.count);
    Values result = !selection_.has_gaps() ? Values(dtype(), size)
                    : fill_.size() == 0    ? Values::zeros(dtype(), size)
                                           : repeated(fill_, size);
    if (size == 0) return result;
    const std::vector<Move> moves = moves_in(box);
    const Index across = size / box.count[axis_];
    for (std::size_t first = 0; first < moves.size();) {
      const auto piece =
          std::span(moves).subspan(first, piece_length(std::span(moves).subspan(first), across));
      const Box hull = in_whole_grains(hull_of(box, piece));
      copy_moves(source_->read(hull), hull, piece, result, box);
      first += piece.size();
    }
    return result;
  }

  Values background() const override {
    const Values own = source_->background();
    return !selection_.has_gaps() || own == fill_ ? own : Values();
  }

  bool is_background(const Box& box) const override {
    if (background().size() == 0) return false;
    const std::vector<Move> moves = moves_in(box);
    return moves.empty() || source_->is_background(hull_of(box, moves));
  }

 private:
  /// In the order of the source.
  std::vector<Move> moves_in(const Box& box) const {
    std::vector<Move> moves;
    for (Index i = 0; i < box.count[axis_]; ++i) {
      if (const Index from = selection_[box.start[axis_] + i]; from != Selection::kGap)
        moves.push_back({from, i});
    }
    if (!selection_.ascends()) std::ranges::sort(moves);
    return moves;
  }

  Box hull_of(Box box, std::span<const Move> moves) const {
    box.start[axis_] = moves.front().from;
    box.count[axis_] = moves.back().from + 1 - moves.front().from;
    return box;
  }

  /// A chunk that is read in slivers would be copied to scratch space, and stay there.
  Box in_whole_grains(Box hull) const {
    const Index grain = source_->grain()[axis_];
    const Index end = std::min(round_up(hull.along(axis_).end, grain), source_->shape()[axis_]);
    hull.start[axis_] -= hull.start[axis_] % grain;
    hull.count[axis_] = end - hull.start[axis_];
    return hull;
  }

  /// How many of the next moves one read serves. It ends with a grain, or before a stretch that is
  /// cheaper to skip than to read.
  std::size_t piece_length(std::span<const Move> moves, Index across) const {
    const auto positions_in = [&](std::size_t bytes) {
      return static_cast<Index>(bytes / size_of(dtype())) / across;
    };
    const Index grain = source_->grain()[axis_];
    const Index end = round_up(moves.front().from + 1 + positions_in(2 * kMiB), grain);
    const Index widest_step = std::max(grain, positions_in(8 * kKiB));
    std::size_t count = 1;
    while (count < moves.size() && moves[count].from < end &&
           moves[count].from - moves[count - 1].from <= widest_step)
      ++count;
    return count;
  }

  void copy_moves(const Values& source, const Box& hull, std::span<const Move> moves,
                  Values& result, const Box& box) const {
    const Index outer = axis_ == 0 ? 1 : box.count[0];
    const Index inner = volume(box.count) / outer / box.count[axis_];
    const auto for_each_move = [&](auto copy) {
      for (Index row = 0; row < outer; ++row) {
        const Index from = row * hull.count[axis_] - hull.start[axis_];
        const Index to = row * box.count[axis_];
        for (const Move& move : moves) copy(from + move.from, to + move.to);
      }
    };
    if (inner > 1 || dtype() == DType::String) {
      return for_each_move([&](Index from, Index to) {
        result.assign(to * inner, source, {from * inner, (from + 1) * inner});
      });
    }
    with_word_type(dtype(), [&]<class Word>(Word) {
      for_each_move([in = source.as<Word>(), out = result.as<Word>()](Index from, Index to) {
        out[to] = in[from];
      });
    });
  }

  ArrayPtr source_;
  std::size_t axis_;
  Selection selection_;
  Values fill_;
};

}  // namespace

ArrayPtr selected(const ArrayPtr& array, Axis axis, const Selection& selection, Task& task,
                  const Values& fill) {
  const std::size_t along = axis == Axis::Rows ? 0 : 1;
  require(along < array->rank() && selection.source_length() == array->shape()[along],
          "a selection from as many positions as the axis has");
  if (selection.is_everything()) return array;
  if (axis == Axis::Columns || selection.ascends() || is_held(*array))
    return std::make_shared<SelectedArray>(array, along, selection, fill);
  // Every block of the result would otherwise decode every chunk of the source.
  const auto [sorted, order] = selection.sorted_then_ordered();
  return std::make_shared<SelectedArray>(spilled(selected(array, axis, sorted, task), task), 0,
                                         order, fill);
}

}  // namespace adata
