#include <algorithm>
#include <bit>

#include "adata/selection.hpp"
#include "adata/views.hpp"
#include "model/algorithms/entries.hpp"
#include "model/views/list_reader.hpp"
#include "model/views/stacked.hpp"

namespace adata {
namespace {

/// Lines in ascending order, with gaps.
class AscendingLines : public SparseReader {
 public:
  AscendingLines(ReaderPtr source, DType dtype, Selection lines)
      : source_(std::move(source)), dtype_(dtype), lines_(std::move(lines)) {}

  Range slab_from(Index begin, std::size_t bytes) const override {
    Index end = begin;
    while (end < lines_.size() && lines_[end] == Selection::kGap) ++end;
    if (end == lines_.size()) return {begin, end};
    const Index source_end = source_->slab_from(lines_[end], bytes).end;
    while (end < lines_.size() && lines_[end] < source_end) ++end;
    return {begin, end};
  }

  SparseBlock read(Range lines, std::size_t bytes) const override {
    // Callers that want every line set no limit, but the lines between them are not wanted.
    const std::size_t piece_bytes = std::min(bytes, 8 * kMiB);
    SparseBlock result{{lines.begin, lines.begin}, {0}, {}, Values(dtype_, 0)};
    Index& next = result.lines.end;
    do {
      const Index end = std::min(slab_from(next, piece_bytes).end, lines.end);
      Range wanted{lines_.source_length(), 0};
      for (Index i = next; i < end; ++i) {
        if (lines_[i] != Selection::kGap)
          wanted = {std::min<Index>(wanted.begin, lines_[i]), lines_[i] + 1};
      }
      const SparseBlock source =
          wanted.empty() ? SparseBlock() : source_->read(wanted, piece_bytes);
      for (; next < end && lines_[next] < source.lines.end; ++next) {
        const Index line = lines_[next] - source.lines.begin;
        lines_[next] == Selection::kGap ? result.offsets.push_back(result.entries())
                                        : append_lines(result, source, {line, line + 1});
      }
    } while (next < lines.end && result.entries() * Entries::bytes_each(dtype_) < bytes);
    return result;
  }

 private:
  ReaderPtr source_;
  DType dtype_;
  Selection lines_;
};

/// The entries at some positions of the minor axis, renumbered.
class ChosenEntries : public SparseReader {
 public:
  ChosenEntries(ReaderPtr source, const Selection& chosen)
      : source_(std::move(source)),
        size_(chosen.size()),
        first_(chosen.source_length(), Selection::kGap) {
    if (!chosen.ascends()) next_.resize(size_, Selection::kGap);
    for (std::int32_t i = 0; i < size_; ++i) {
      if (chosen[i] == Selection::kGap) continue;
      if (!next_.empty()) next_[i] = first_[chosen[i]];
      first_[chosen[i]] = i;
    }
  }

  Range slab_from(Index begin, std::size_t bytes) const override {
    return source_->slab_from(begin, bytes);
  }

  SparseBlock read(Range lines, std::size_t bytes) const override {
    SparseBlock block = source_->read(lines, bytes);
    with_word_type(block.values.dtype(), [&]<class Word>(Word) {
      next_.empty() ? filter<Word>(block) : reorder<Word>(block);
    });
    return block;
  }

  ReaderPtr with_lines(const Selection& lines) const override {
    ReaderPtr fewer = source_->with_lines(lines);
    if (!fewer) return nullptr;
    const auto narrowed = std::make_shared<ChosenEntries>(*this);
    narrowed->source_ = std::move(fewer);
    return narrowed;
  }

 private:
  /// In place, and without a branch on each entry.
  template <class Word>
  void filter(SparseBlock& block) const {
    const std::span<Word> values = block.values.as<Word>();
    Index entry = 0;
    Index kept = 0;
    for (std::size_t line = 1; line < block.offsets.size(); ++line) {
      for (const Index end = block.offsets[line]; entry < end; ++entry) {
        const std::int32_t index = first_[block.indices[entry]];
        block.indices[kept] = index;
        values[kept] = values[entry];
        kept += index != Selection::kGap ? 1 : 0;
      }
      block.offsets[line] = kept;
    }
    block.indices.resize(kept);
    block.values.resize(kept);
  }

  /// A canonical line stays so, and any other keeps its order. A line is sorted by setting a bit
  /// for each entry, unless it has too few to be worth the scan.
  template <class Word>
  void reorder(SparseBlock& block) const {
    const std::span<const Word> values = std::as_const(block.values).template as<Word>();
    Buffer<Word> by_index(size_);
    std::vector<std::uint64_t> bits(ceil_div(size_, 64));
    Buffer<std::int32_t> indices;
    Buffer<Word> sorted;
    indices.reserve(block.entries());
    sorted.reserve(block.entries());
    Index entry = 0;
    for (std::size_t line = 1; line < block.offsets.size(); ++line) {
      const Index before = std::ssize(indices);
      const bool canonical =
          indices_ascend(std::span(block.indices).subspan(entry, block.offsets[line] - entry));
      for (; entry < block.offsets[line]; ++entry) {
        for (std::int32_t i = first_[block.indices[entry]]; i != Selection::kGap; i = next_[i]) {
          canonical ? static_cast<void>(by_index[i] = values[entry])
                    : sorted.push_back(values[entry]);
          indices.push_back(i);
        }
      }
      block.offsets[line] = std::ssize(indices);
      if (!canonical) continue;
      const auto own = std::span(indices).subspan(before);
      16 * own.size() < bits.size() ? static_cast<void>(std::ranges::sort(own))
                                    : sort_by_bits(own, bits);
      for (const std::int32_t index : own) sorted.push_back(by_index[index]);
    }
    block.indices = std::move(indices);
    block.values.resize(std::ssize(sorted));
    copy_bytes(std::as_bytes(std::span(sorted)), block.values.bytes().data());
  }

  /// `bits` is all zeros before and after.
  static void sort_by_bits(std::span<std::int32_t> distinct, std::vector<std::uint64_t>& bits) {
    for (const std::int32_t index : distinct) bits[index >> 6] |= std::uint64_t{1} << (index & 63);
    auto out = distinct.begin();
    for (std::size_t word = 0; word < bits.size(); ++word) {
      for (std::uint64_t rest = std::exchange(bits[word], 0); rest != 0; rest &= rest - 1)
        *out++ = static_cast<std::int32_t>(64 * word + std::countr_zero(rest));
    }
  }

  ReaderPtr source_;
  Index size_;
  /// For each source index, a new one; and for each new one, the next with the same source. The
  /// second is empty if the order is kept.
  std::vector<std::int32_t> first_;
  std::vector<std::int32_t> next_;
};

ReaderPtr reader_of_lines(const ReaderPtr& source, DType dtype, const Selection& lines,
                          Task& task) {
  if (ReaderPtr quicker = source->with_lines(lines)) return quicker;
  if (lines.ascends()) return std::make_shared<AscendingLines>(source, dtype, lines);
  const auto [sorted, order] = lines.sorted_then_ordered();
  const ReaderPtr distinct =
      sorted.is_everything() ? source : reader_of_lines(source, dtype, sorted, task);
  return ListReader::spill(*distinct, sorted.size(), dtype, task)->with_lines(order);
}

ReaderPtr reader_of_indices(const ReaderPtr& source, const Selection& indices) {
  const auto [sorted, order] = indices.sorted_then_ordered();
  const ReaderPtr quicker = source->with_indices(sorted);
  if (!quicker) return std::make_shared<ChosenEntries>(source, indices);
  return order.is_everything() ? quicker : std::make_shared<ChosenEntries>(quicker, order);
}

}  // namespace

SparsePtr selected(const SparsePtr& matrix, Axis axis, const Selection& selection) {
  require(selection.source_length() == matrix->shape()[axis == Axis::Rows ? 0 : 1],
          "a selection from as many positions as the axis has");
  if (selection.is_everything()) return matrix;
  Shape shape = matrix->shape();
  shape[axis == Axis::Rows ? 0 : 1] = selection.size();
  const Index lines = shape[matrix->major() == Axis::Rows ? 0 : 1];
  return sparse_view(matrix->dtype(), shape, matrix->major(), std::nullopt, [=](Task& task) {
    if (volume(shape) == 0) return no_entries(matrix->dtype(), {lines, 0})->open(task);
    const ReaderPtr source = matrix->open(task);
    return axis == matrix->major() ? reader_of_lines(source, matrix->dtype(), selection, task)
                                   : reader_of_indices(source, selection);
  });
}

}  // namespace adata
