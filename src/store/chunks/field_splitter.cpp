#include "store/chunks/field_splitter.hpp"

#include <algorithm>
#include <condition_variable>

#include "runtime/scratch.hpp"
#include "store/chunks/copying.hpp"

namespace adata {
namespace {

/// All values of the first field, then all of the second, and so on. Every thread that needs them
/// helps to lay them out.
class SplitFields : public ByteSource {
 public:
  SplitFields(std::shared_ptr<const ChunkedItems> compound, std::vector<FieldType> fields,
              Task& task)
      : compound_(std::move(compound)), fields_(std::move(fields)), task_(task.kept()) {
    const Shape& shape = compound_->layout().shape;
    items_ = volume(shape);
    rows_ = shape.empty() ? 1 : shape[0];
    unclaimed_ = {{0, rows_}};
    for (const FieldType& field : fields_)
      starts_.push_back(starts_.back() + items_ * field.size());

    const std::size_t row_bytes =
        items_ / std::max<Index>(rows_, 1) * compound_->layout().item_size;
    block_rows_ =
        static_cast<Index>(task.runtime().slab_bytes() / 2 / std::max<std::size_t>(row_bytes, 1));
    const Index grain = shape.empty() ? 1 : std::max<Index>(compound_->grain()[0], 1);
    block_rows_ =
        std::max<Index>(block_rows_ >= grain ? block_rows_ / grain * grain : block_rows_, 1);
  }

  std::uint64_t start_of(std::size_t field) const { return starts_[field]; }

  void read(std::uint64_t offset, ByteSpan out) const override {
    lay_out();
    if (space_) return space_->read(offset, out);
    copy_bytes(ByteView(held_).subspan(offset, out.size()), out.data());
  }

 private:
  void lay_out() const {
    constexpr std::size_t kLargestHeld = 256 * kKiB;
    std::unique_lock lock(mutex_);
    if (starts_.back() <= kLargestHeld) {
      held_.resize(starts_.back());
    } else if (!space_) {
      space_ = task_->runtime().scratch().allocate(starts_.back());
    }
    for (;;) {
      block_done_.wait(lock, [&] { return rows_done_ == rows_ || !unclaimed_.empty(); });
      if (rows_done_ == rows_) return;
      Range& rest = unclaimed_.back();
      const Range rows{rest.begin, std::min(rest.begin + block_rows_, rest.end)};
      rest.begin = rows.end;
      if (rest.empty()) unclaimed_.pop_back();
      lock.unlock();
      try {
        task_->check_cancelled();
        split(rows);
      } catch (...) {
        // The next reader tries these rows again, as an interrupt or a full disk may have passed.
        lock.lock();
        unclaimed_.push_back(rows);
        block_done_.notify_all();
        throw;
      }
      lock.lock();
      rows_done_ += rows.size();
      block_done_.notify_all();
    }
  }

  void split(Range rows) const {
    // Fields are picked from this many items at a time, which stay cached from field to field.
    constexpr std::size_t kTile = 64;
    const std::size_t item_size = compound_->layout().item_size;
    const std::size_t first = rows.begin * (items_ / rows_);
    const std::size_t count = rows.size() * (items_ / rows_);
    Bytes items(count * item_size);
    compound_->read(rows_of(compound_->layout().shape, rows), items);

    Bytes columns(count * (starts_.back() / items_));
    for (std::size_t tile = 0; tile < count; tile += kTile) {
      std::byte* column = columns.data();
      for (const FieldType& field : fields_) {
        const std::size_t size = field.size();
        copy_strided(&items[tile * item_size] + field.offset, item_size, column + tile * size, size,
                     size, std::min(kTile, count - tile));
        column += count * size;
      }
    }
    ByteView rest = columns;
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      const ByteView column = rest.first(count * fields_[i].size());
      const std::uint64_t offset = starts_[i] + first * fields_[i].size();
      if (space_) space_->write(offset, column);
      if (!space_) copy_bytes(column, held_.data() + offset);
      rest = rest.subspan(column.size());
    }
  }

  std::shared_ptr<const ChunkedItems> compound_;
  std::vector<FieldType> fields_;
  std::shared_ptr<Task> task_;
  std::vector<std::uint64_t> starts_{0};
  Index items_;
  Index rows_;
  Index block_rows_;

  mutable std::mutex mutex_;
  mutable std::condition_variable block_done_;
  mutable std::vector<Range> unclaimed_;
  mutable Index rows_done_ = 0;
  mutable std::shared_ptr<Scratch::Space> space_;
  mutable Bytes held_;
};

}  // namespace

std::vector<std::shared_ptr<const ChunkedItems>> split_fields(
    const std::shared_ptr<const ChunkedItems>& compound, const std::vector<FieldType>& fields,
    Task& task) {
  for (const FieldType& field : fields) {
    if (field.offset + field.size() > compound->layout().item_size) {
      throw damaged("has a field that lies outside its record");
    }
  }
  const auto split = std::make_shared<SplitFields>(compound, fields, task);
  std::vector<std::shared_ptr<const ChunkedItems>> arrays;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const Extent bytes{split, split->start_of(i), split->start_of(i + 1) - split->start_of(i)};
    arrays.push_back(contiguous_items(bytes, compound->layout().shape, fields[i].size(), task));
  }
  return arrays;
}

}  // namespace adata
