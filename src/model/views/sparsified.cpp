#include <algorithm>
#include <numeric>

#include "adata/selection.hpp"
#include "adata/views.hpp"
#include "model/algorithms/entries.hpp"
#include "model/algorithms/nonzero.hpp"

namespace adata {
namespace {

/// Sets `entries` to the values at `positions` of a row-major piece.
template <class Word>
void pick_entries(const Values& piece, const Box& box, std::span<const std::uint32_t> positions,
                  Axis major, Entries& entries) {
  entries.resize(std::ssize(positions));
  std::int32_t* rows = (major == Axis::Rows ? entries.lines : entries.indices).data();
  std::int32_t* columns = (major == Axis::Rows ? entries.indices : entries.lines).data();

  const auto width = static_cast<std::uint32_t>(box.count[1]);
  const auto top = static_cast<std::uint32_t>(box.start[0]);
  const auto left = static_cast<std::uint32_t>(box.start[1]);
  const auto locate = [&](auto row_of) {
    for (std::size_t i = 0; i < positions.size(); ++i) {
      const std::uint32_t row = row_of(positions[i]);
      rows[i] = static_cast<std::int32_t>(top + row);
      columns[i] = static_cast<std::int32_t>(left + positions[i] - row * width);
    }
  };
  if (std::has_single_bit(width)) {
    locate([shift = std::countr_zero(width)](std::uint32_t at) { return at >> shift; });
  } else {
    locate([width](std::uint32_t at) { return at / width; });
  }

  const Word* from = piece.as<Word>().data();
  std::ranges::transform(positions, entries.values.as<Word>().begin(),
                         [from](std::uint32_t at) { return from[at]; });
}

/// The same lines, cut into stretches along their length.
class Stretches {
 public:
  Stretches(Range lines, DType dtype) : lines_(lines), dtype_(dtype) {}

  Range lines() const { return lines_; }

  std::size_t bytes() const {
    return entries_ * (sizeof(std::int32_t) + size_of(dtype_)) +
           parts_.size() * lines_.size() * sizeof(std::int64_t);
  }

  void add(const Entries& entries) {
    if (entries.size() == 0) return;
    entries_ += entries.size();
    parts_.push_back(group_by_line(entries, lines_));
  }

  void drop_later_half() {
    lines_.end = lines_.begin + lines_.size() / 2;
    entries_ = 0;
    for (SparseBlock& part : parts_) {
      part.offsets.resize(lines_.size() + 1);
      part.indices.resize(part.entries());
      part.values.resize(part.entries());
      part = SparseBlock(part);  // A copy has no spare capacity.
      entries_ += part.entries();
    }
  }

  Index entries() const { return entries_; }

  /// Adds these lines to a block that has room for their entries.
  void join_onto(SparseBlock& block) const {
    const std::size_t width = size_of(dtype_);
    Index at = block.entries();
    for (Index line = 0; line < lines_.size(); ++line) {
      for (const SparseBlock& part : parts_) {
        const Index first = part.offsets[line];
        const Index count = part.offsets[line + 1] - first;
        std::copy_n(part.indices.data() + first, count, block.indices.data() + at);
        std::copy_n(part.values.bytes().data() + first * width, count * width,
                    block.values.bytes().data() + at * width);
        at += count;
      }
      block.offsets.push_back(at);
    }
    block.lines.end = lines_.end;
  }

 private:
  Range lines_;
  DType dtype_;
  Index entries_ = 0;
  std::vector<SparseBlock> parts_;
};

/// Reads a real 2-D array as sparse lines along `major`.
///
/// A *band* is one grain's worth of lines. It is read in pieces small enough to be scanned while
/// they are still in the cache, so each chunk is decoded once and no dense slab ever exists.
class DenseScan : public SparseReader {
 public:
  DenseScan(ArrayPtr array, Axis major, Task& task)
      : array_(std::move(array)),
        major_(major),
        line_axis_(major == Axis::Rows ? 0 : 1),
        line_length_(array_->shape()[1 - line_axis_]),
        has_zero_background_(array_->background() == Values::zeros(array_->dtype(), 1)),
        task_(task.kept()) {
    // Short lines are taken several grains at a time, to make a band worth a job.
    constexpr Index kLeastBandValues = Index{1} << 20;
    const Index grain = array_->grain()[line_axis_];
    band_ =
        grain * std::max<Index>(kLeastBandValues / (grain * std::max<Index>(line_length_, 1)), 1);
  }

  Range slab_from(Index begin, std::size_t bytes) const override {
    // Thin bands share pages of the file and of its index. The guess is a byte for each value.
    constexpr Index kEnoughLines = 256;
    const auto fitting = static_cast<Index>(bytes / (band_ * std::max<Index>(line_length_, 1)));
    const Index bands = std::max<Index>(std::min(fitting, kEnoughLines / band_), 1);
    return {begin, std::min((begin / band_ + bands) * band_, array_->shape()[line_axis_])};
  }

  SparseBlock read(Range lines, std::size_t bytes) const override {
    const DType dtype = array_->dtype();
    std::vector<Stretches> bands;
    for (Index begin = lines.begin; begin < lines.end; begin = bands.back().lines().end)
      bands.emplace_back(Range{begin, std::min((begin / band_ + 1) * band_, lines.end)}, dtype);
    const auto total = [&](auto size_of_band) {
      return std::transform_reduce(bands.begin(), bands.end(), std::size_t{0}, std::plus(),
                                   std::mem_fn(size_of_band));
    };
    const Index step = piece_length(std::min(lines.size(), band_));
    Buffer<std::uint32_t> positions;
    Entries entries(dtype);
    for (Index begin = 0; begin < line_length_; begin += step) {
      task_->check_cancelled();
      Box box{{begin, begin}, Shape(2, std::min(step, line_length_ - begin))};
      for (Stretches& band : bands) {
        box.start[line_axis_] = band.lines().begin;
        box.count[line_axis_] = band.lines().size();
        if (has_zero_background_ && array_->is_background(box)) continue;
        const Values piece = array_->read(box);
        find_nonzero(piece, positions);
        with_word_type(dtype, [&]<class Word>(Word) {
          pick_entries<Word>(piece, box, positions, major_, entries);
        });
        band.add(entries);
      }
      // Denser than the budget allows: carry on with fewer lines, and leave the rest for later.
      while (total(&Stretches::bytes) > bytes && bands.back().lines().end > lines.begin + 1)
        bands.size() > 1 ? bands.pop_back() : bands.back().drop_later_half();
    }
    const auto count = static_cast<Index>(total(&Stretches::entries));
    SparseBlock block{
        {lines.begin, lines.begin}, {0}, Buffer<std::int32_t>(count), Values(dtype, count)};
    for (Stretches& band : bands) std::exchange(band, {{}, dtype}).join_onto(block);
    return block;
  }

  ReaderPtr with_indices(const Selection& indices) const override {
    // Picking from a grain costs more than scanning it, so it pays only if most are passed over.
    if (2 * indices.size() * array_->grain()[1 - line_axis_] > line_length_) return nullptr;
    return std::make_shared<DenseScan>(selected(array_, other(major_), indices, *task_), major_,
                                       *task_);
  }

 private:
  /// How far along the lines one piece reaches: whole grains, about half of a second-level cache.
  Index piece_length(Index lines) const {
    constexpr std::size_t kPieceBytes = 128 * kKiB;
    const Index grain = array_->grain()[1 - line_axis_];
    const auto fitting = static_cast<Index>(kPieceBytes / size_of(array_->dtype())) / lines;
    return std::max<Index>(fitting / grain, 1) * grain;
  }

  ArrayPtr array_;
  Axis major_;
  std::size_t line_axis_;
  Index line_length_;
  bool has_zero_background_;
  Index band_;
  std::shared_ptr<Task> task_;
};

/// The values in one grain's worth of lines.
Index band_size(const Array& array, Axis major) {
  const std::size_t axis = major == Axis::Rows ? 0 : 1;
  return array.grain()[axis] * array.shape()[1 - axis];
}

}  // namespace

SparsePtr sparsified(const ArrayPtr& array, Axis major) {
  require(is_real_matrix(array), "a 2-D array of real numbers to make sparse");
  // A band this large is unlikely to fit a slab even as entries, and would be read many times over.
  constexpr Index kCostlyBand = Index{32} << 20;
  constexpr Index kUsualGrain = 64;
  const Index band = band_size(*array, major);
  const bool turn = band > kCostlyBand && band > band_size(*array, other(major)) &&
                    array->grain()[major == Axis::Rows ? 0 : 1] > kUsualGrain;
  const Axis read_along = turn ? other(major) : major;

  const ArrayPtr source = array->dtype() == DType::Float16 ? cast(array, DType::Float32) : array;
  return reoriented(sparse_view(source->dtype(), source->shape(), read_along, std::nullopt,
                                [=](Task& task) {
                                  return std::make_shared<DenseScan>(source, read_along, task);
                                }),
                    major);
}

}  // namespace adata
