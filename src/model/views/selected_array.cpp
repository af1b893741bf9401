#include <algorithm>
#include <numeric>

#include "adata/held.hpp"
#include "adata/ordered_queue.hpp"
#include "adata/selection.hpp"
#include "adata/views.hpp"
#include "model/views/spilled.hpp"

namespace adata {
namespace {

/// A position of the source, and where in the box that is being read it goes.
struct Move {
  std::int32_t from;
  std::int32_t to;
};

using Moves = std::span<const Move>;

/// The most that one read of the source yields, unless a grain is larger.
constexpr std::size_t kMostRead = 2 * kMiB;

Shape with_length(Shape shape, std::size_t axis, Index length) {
  shape[axis] = length;
  return shape;
}

Range reach_of(Moves moves) {
  std::int32_t first = moves.front().from;
  std::int32_t last = first;
  for (const Move& move : moves) {
    first = std::min(first, move.from);
    last = std::max(last, move.from);
  }
  return {first, last + Index{1}};
}

/// Sorts by the cell of 2^`bits` source positions that each move comes from.
void sort_by_cell(std::vector<Move>& moves, int bits) {
  const Range reach = reach_of(moves);
  const Index first = reach.begin >> bits;
  const Index cells = (reach.end >> bits) - first + 1;
  if (cells > 8 * std::ssize(moves)) return void(std::ranges::sort(moves, {}, &Move::from));
  std::vector<std::uint32_t> next(cells);
  for (const Move& move : moves) ++next[(move.from >> bits) - first];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
  for (const Move& move : std::vector(moves)) moves[next[(move.from >> bits) - first]++] = move;
}

/// Copies `length` values for each move. Position 0 of the source would lie at `first`.
template <class T>
void copy_each(const T* in, Index first, Index in_stride, T* out, Index out_stride, Index length,
               Moves moves) {
  if (length == 1) {
    for (const Move move : moves) out[move.to * out_stride] = in[first + move.from * in_stride];
    return;
  }
  for (const Move move : moves)
    std::copy_n(&in[first + move.from * in_stride], length, &out[move.to * out_stride]);
}

class SelectedArray : public Array {
 public:
  /// The result is best read `step` positions at a time.
  SelectedArray(const ArrayPtr& source, std::size_t axis, const Selection& selection, Index step,
                Values fill, Task& task)
      : Array(source->dtype(), with_length(source->shape(), axis, selection.size()),
              with_length(source->grain(), axis, step)),
        source_(source),
        axis_(axis),
        selection_(selection),
        fill_(std::move(fill)),
        task_(task.kept()) {}

  Values values_in(const Box& box) const override {
    const Index size = volume(box.count);
    if (size == 0) return {dtype(), 0};
    if (source_->grain()[axis_] == 1 && is_one_run(box.along(axis_)))
      return source_->read(with_start(box, selection_[box.start[axis_]]));

    std::vector<Move> moves = moves_in(box);
    Values result = !selection_.has_gaps() ? Values(dtype(), size)
                    : fill_.size() == 0    ? Values::zeros(dtype(), size)
                                           : repeated(fill_, size);
    if (moves.empty()) return result;
    if (const auto* held = dynamic_cast<const HeldArray*>(source_.get())) {
      copy_moves(held->numbers(), held->strings(), whole(held->shape()), moves, result, box);
    } else {
      read_moves(std::move(moves), result, box);
    }
    return result;
  }

  Values background() const override {
    const Values own = source_->background();
    const bool same = own == (fill_.size() == 0 ? Values::zeros(dtype(), 1) : fill_);
    return !selection_.has_gaps() || same ? own : Values();
  }

  bool is_background(const Box& box) const override {
    if (background().size() == 0) return false;
    const std::vector<Move> moves = moves_in(box);
    return moves.empty() || source_->is_background(hull_of(box, moves));
  }

 private:
  bool is_one_run(Range part) const {
    return selection_.ascends() && !selection_.has_gaps() &&
           selection_[part.end - 1] - selection_[part.begin] == part.size() - 1;
  }

  std::vector<Move> moves_in(const Box& box) const {
    std::vector<Move> moves(box.count[axis_]);
    const Index first = box.start[axis_];
    for (Index i = 0, count = box.count[axis_]; i < count; ++i)
      moves[i] = {selection_[first + i], static_cast<std::int32_t>(i)};
    if (selection_.has_gaps())
      std::erase_if(moves, [](Move move) { return move.from == Selection::kGap; });
    return moves;
  }

  /// In whole grains, since a chunk that is read in slivers would be copied to scratch space.
  Box hull_of(Box box, Moves moves) const {
    const Index grain = source_->grain()[axis_];
    const Range reach = reach_of(moves);
    box.start[axis_] = reach.begin / grain * grain;
    box.count[axis_] =
        std::min(round_up(reach.end, grain), source_->shape()[axis_]) - box.start[axis_];
    return box;
  }

  /// A few chosen positions may lie all over a large source, so it is read in pieces, in parallel.
  void read_moves(std::vector<Move> moves, Values& result, const Box& box) const {
    const std::size_t item_bytes = source_->item_bytes();
    const std::size_t position_bytes = result.size() / box.count[axis_] * item_bytes;
    const Box all = hull_of(box, moves);
    if (const std::size_t bytes = all.count[axis_] * position_bytes;
        bytes <= std::min(kMostRead, 64 * moves.size())) {
      const Values values = source_->read(all);
      return copy_moves(values.bytes(), values.strings(), all, moves, result, box);
    }
    const auto grain = static_cast<std::size_t>(source_->grain()[axis_]);
    // A cell costs less to read than to skip.
    const int cell_bits =
        static_cast<int>(std::bit_width(std::max(grain, 4 * kKiB / position_bytes))) - 1;
    if (!selection_.ascends()) sort_by_cell(moves, cell_bits);

    OrderedQueue queue(*task_);
    for (Moves rest = moves; !rest.empty();) {
      const Moves piece =
          first_piece(rest, cell_bits, static_cast<Index>(kMostRead / position_bytes));
      rest = rest.subspan(piece.size());
      const Box hull = hull_of(box, piece);
      const Shape part = grown_towards(with_length(source_->grain(), axis_, hull.count[axis_]),
                                       hull.count, static_cast<Index>(kMostRead / item_bytes));
      for_each_cell(with_start(hull, 0), part, [&](const Box& cell) {
        const Box own = with_start(intersect(cell, with_start(hull, 0)), hull.start[axis_]);
        const auto copy = [&, own, piece] {
          const Values values = source_->read(own);
          copy_moves(values.bytes(), values.strings(), own, piece, result, box);
          return OrderedQueue::Finish();
        };
        volume(own.count) * item_bytes < kMostRead / 8 ? void(copy()) : queue.submit(copy);
      });
    }
    queue.drain();
  }

  Box with_start(Box box, Index start) const {
    box.start[axis_] = start;
    return box;
  }

  /// The moves that one read serves. It ends with a grain, or before a cell that is not needed.
  Moves first_piece(Moves moves, int cell_bits, Index most_positions) const {
    const Index cell = Index{1} << cell_bits;
    const Index end = round_up(moves.front().from / cell * cell + std::max(cell, most_positions),
                               source_->grain()[axis_]);
    std::size_t count = 1;
    while (count < moves.size() && moves[count].from < end &&
           (moves[count].from >> cell_bits) - (moves[count - 1].from >> cell_bits) <= 1)
      ++count;
    return moves.first(count);
  }

  /// From the values of `source` to those of `box`, as far as the two overlap on the other axes.
  void copy_moves(ByteView numbers, std::span<const std::string> strings, const Box& source,
                  Moves moves, Values& result, const Box& box) const {
    Box shared = intersect(with_start(source, 0), with_start(box, 0));
    shared.count[axis_] = 1;
    const auto stride_in = [&](const Box& all) {
      return volume({all.count.begin() + static_cast<Index>(axis_) + 1, all.count.end()});
    };
    const Index from_stride = stride_in(source);
    const Index to_stride = stride_in(box);
    const auto copy = [&](const auto* in, auto* out) {
      for_each_run(shared, with_start(source, 0), with_start(box, 0),
                   [&](Index from, Index to, Index length) {
                     from -= source.start[axis_] * from_stride;
                     copy_each(in, from, from_stride, out + to, to_stride, length, moves);
                   });
    };
    if (dtype() == DType::String) return copy(strings.data(), result.strings().data());
    with_word_type(dtype(), [&]<class Word>(Word) {
      copy(reinterpret_cast<const Word*>(numbers.data()), result.as<Word>().data());
    });
  }

  ArrayPtr source_;
  std::size_t axis_;
  Selection selection_;
  Values fill_;
  std::shared_ptr<Task> task_;
};

/// How many of the chosen positions lie, on average, in so many of the source.
Index chosen_among(Index positions, const Selection& selection) {
  return ceil_div(positions * selection.size(), std::max<Index>(selection.source_length(), 1));
}

/// Every block of the result would otherwise decode every chunk of the source. From scratch space,
/// long rows are fetched one by one, and short ones a run at a time.
ArrayPtr reordered_in_scratch(const ArrayPtr& array, const Selection& rows, const Values& fill,
                              Task& task) {
  constexpr std::size_t kShortRow = 64;
  const bool in_piles =
      volume(rows_of(array->shape(), {0, 1}).count) * array->item_bytes() <= kShortRow;
  const auto [distinct, order] = in_piles ? rows.piled_then_ordered() : rows.sorted_then_ordered();
  const Index grain = array->grain()[0];
  const Index step = in_piles ? chosen_among(round_up(grain, Selection::kPile), distinct) : grain;
  const ArrayPtr kept = distinct.is_everything() ? array
                                                 : std::make_shared<SelectedArray>(
                                                       array, 0, distinct, step, Values(), task);
  return std::make_shared<SelectedArray>(spilled(kept, task), 0, order, 1, fill, task);
}

}  // namespace

ArrayPtr selected(const ArrayPtr& array, Axis axis, const Selection& selection, Task& task,
                  const Values& fill) {
  const std::size_t along = axis == Axis::Rows ? 0 : 1;
  require(along < array->rank() && selection.source_length() == array->shape()[along],
          "a selection from as many positions as the axis has");
  if (selection.is_everything()) return array;
  if (selection.ascends() || dynamic_cast<const HeldArray*>(array.get()) != nullptr)
    return std::make_shared<SelectedArray>(array, along, selection, array->grain()[along], fill,
                                           task);
  // Columns in any order come from all over a row, so rows are best read whole.
  if (axis == Axis::Columns)
    return std::make_shared<SelectedArray>(array, along, selection, selection.size(), fill, task);
  if (array->dtype() != DType::String) return reordered_in_scratch(array, selection, fill, task);

  // How long its rows are is known only from reading some, which must wait.
  return computed(
      DType::String, with_length(array->shape(), 0, selection.size()), {},
      [=, view = std::make_shared<Once<ArrayPtr>>(), kept = task.kept()](const Box& box) {
        return view->get([&] { return reordered_in_scratch(array, selection, fill, *kept); })
            ->read(box);
      });
}

}  // namespace adata
