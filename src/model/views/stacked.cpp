#include "model/views/stacked.hpp"

#include <algorithm>

#include "adata/views.hpp"
#include "model/algorithms/entries.hpp"

namespace adata {
namespace {

Shape with_rows(Shape shape, Index rows) {
  shape[0] = rows;
  return shape;
}

/// Where each part starts, and where the last ends.
class Seams {
 public:
  template <class Part>
  explicit Seams(const std::vector<Part>& parts) {
    for (const Part& part : parts) {
      require(part->dtype() == parts[0]->dtype() &&
                  with_rows(part->shape(), 0) == with_rows(parts[0]->shape(), 0),
              "parts that agree in dtype and in all axes but the first");
      starts_.push_back(starts_.back() + part->shape()[0]);
    }
  }

  Index length() const { return starts_.back(); }
  Index start_of(std::size_t part) const { return starts_[part]; }
  std::size_t part_at(Index row) const {
    return std::ranges::upper_bound(starts_, row) - starts_.begin() - 1;
  }

  /// The first stretch of `rows` that lies in one part, counted from that part's start.
  Range within(std::size_t part, Range rows) const {
    return {rows.begin - starts_[part], std::min(rows.end, starts_[part + 1]) - starts_[part]};
  }

 private:
  std::vector<Index> starts_{0};
};

class StackedArray : public Array {
 public:
  StackedArray(std::vector<ArrayPtr> parts, Seams seams)
      : Array(parts[0]->dtype(), with_rows(parts[0]->shape(), seams.length()), parts[0]->grain()),
        parts_(std::move(parts)),
        seams_(std::move(seams)) {
    for (const ArrayPtr& part : parts_) {
      // Zeros cost a store least in any case, so any other value is the better choice.
      const Values own = part->background();
      if (all_zero(background_.bytes()) && own.size() > 0) background_ = own;
    }
  }

  Values values_in(const Box& box) const override {
    Values result(dtype(), 0);
    for_each_part(box, [&](const Array& part, const Box& own) {
      Values values = part.read(own);
      if (own.count == box.count) {
        result = std::move(values);
      } else {
        result.reserve(volume(box.count));
        result.append(values);
      }
    });
    return result;
  }

  Values background() const override { return background_; }

  bool is_background(const Box& box) const override {
    bool all = background_.size() > 0;
    for_each_part(box, [&](const Array& part, const Box& own) {
      all = all && part.background() == background_ && part.is_background(own);
    });
    return all;
  }

 private:
  void for_each_part(Box box, const std::function<void(const Array&, const Box&)>& visit) const {
    for (Range rest = box.along(0); !rest.empty();) {
      const std::size_t part = seams_.part_at(rest.begin);
      const Range own = seams_.within(part, rest);
      box.start[0] = own.begin;
      box.count[0] = own.size();
      visit(*parts_[part], box);
      rest.begin += own.size();
    }
  }

  std::vector<ArrayPtr> parts_;
  Seams seams_;
  Values background_;
};

/// A slab never spans two parts.
class StackedLines : public SparseReader {
 public:
  StackedLines(const std::vector<SparsePtr>& parts, Task& task)
      : seams_(parts), dtype_(parts[0]->dtype()) {
    for (const SparsePtr& part : parts) {
      task.check_cancelled();
      readers_.push_back(part->open(task));
    }
  }

  Range slab_from(Index begin, std::size_t bytes) const override {
    const std::size_t part = seams_.part_at(begin);
    return {begin, begin + readers_[part]->slab_from(begin - seams_.start_of(part), bytes).size()};
  }

  SparseBlock read(Range lines, std::size_t bytes) const override {
    SparseBlock result = read_in_one_part(lines, bytes);
    while (result.lines.end < lines.end && result.entries() * Entries::bytes_each(dtype_) < bytes) {
      const SparseBlock more = read_in_one_part({result.lines.end, lines.end}, bytes);
      append_lines(result, more, {0, more.lines.size()});
      result.lines.end = more.lines.end;
    }
    return result;
  }

 private:
  SparseBlock read_in_one_part(Range lines, std::size_t bytes) const {
    const std::size_t part = seams_.part_at(lines.begin);
    SparseBlock block = readers_[part]->read(seams_.within(part, lines), bytes);
    block.lines = {lines.begin, lines.begin + block.lines.size()};
    return block;
  }

  Seams seams_;
  DType dtype_;
  std::vector<ReaderPtr> readers_;
};

class EmptyLines : public SparseReader {
 public:
  EmptyLines(DType dtype, Index lines) : dtype_(dtype), lines_(lines) {}

  Range slab_from(Index begin, std::size_t /*bytes*/) const override { return {begin, lines_}; }
  SparseBlock read(Range lines, std::size_t /*bytes*/) const override {
    return {lines, std::vector<std::int64_t>(lines.size() + 1), {}, Values(dtype_, 0)};
  }

 private:
  DType dtype_;
  Index lines_;
};

Values widen(Values values, DType dtype) {
  const DType own = values.dtype();
  if (!is_integer(own) || size_of(own) < sizeof(double) || !is_float(dtype))
    return cast(std::move(values), dtype);
  Values wide = cast(values, dtype);
  if (!first_changed(values, wide)) return wide;
  throw Error(
      Code::WouldLose,
      "an integer beyond 2^53 would be rounded, as it must share a dtype with fractions, negative "
      "numbers or NaN",
      "Give the element one dtype in every input, or join with [[join=inner]]");
}

}  // namespace

ArrayPtr stacked(std::vector<ArrayPtr> parts) {
  if (parts.size() == 1) return parts.front();
  Seams seams(parts);
  return std::make_shared<StackedArray>(std::move(parts), std::move(seams));
}

SparsePtr stacked(std::vector<SparsePtr> parts) {
  if (parts.size() == 1) return parts.front();
  std::optional<Index> entries = 0;
  for (const SparsePtr& part : parts)
    entries =
        entries && part->entries() ? std::optional(*entries + *part->entries()) : std::nullopt;
  const DType dtype = parts[0]->dtype();
  const Shape shape = with_rows(parts[0]->shape(), Seams(parts).length());
  return sparse_view(dtype, shape, Axis::Rows, entries, [all = std::move(parts)](Task& task) {
    return std::make_shared<StackedLines>(all, task);
  });
}

ArrayPtr widened(const ArrayPtr& array, DType dtype) {
  if (array->dtype() == dtype) return array;
  return mapped(array, dtype, [dtype](Values values) { return widen(std::move(values), dtype); });
}

SparsePtr widened(const SparsePtr& matrix, DType dtype) {
  if (matrix->dtype() == dtype) return matrix;
  return mapped(matrix, dtype, [dtype](Values values) { return widen(std::move(values), dtype); });
}

ArrayPtr filled(const Values& value, Shape shape) {
  const ArrayPtr array = computed(value.dtype(), std::move(shape), {}, [value](const Box& box) {
    return repeated(value, volume(box.count));
  });
  return array->rank() > 1 && is_real(value.dtype()) ? confined_to(array, {}, value) : array;
}

SparsePtr no_entries(DType dtype, Shape shape) {
  const Index lines = shape[0];
  return sparse_view(dtype, std::move(shape), Axis::Rows, 0,
                     [=](Task& /*task*/) { return std::make_shared<EmptyLines>(dtype, lines); });
}

}  // namespace adata
