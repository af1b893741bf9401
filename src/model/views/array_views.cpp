#include "adata/views.hpp"

#include <algorithm>
#include <numeric>

#include "adata/held.hpp"
#include "model/views/piecewise.hpp"

namespace adata {
namespace {

class ComputedArray : public Array {
 public:
  ComputedArray(DType dtype, Shape shape, Shape grain, std::function<Values(const Box&)> read)
      : Array(dtype, std::move(shape), std::move(grain)), read_(std::move(read)) {}

  Values values_in(const Box& box) const override { return read_(box); }

 private:
  std::function<Values(const Box&)> read_;
};

class ArrayWithBackground : public Array {
 public:
  ArrayWithBackground(const ArrayPtr& source, Values background,
                      std::function<bool(const Box&)> test)
      : Array(source->dtype(), source->shape(), source->grain()),
        source_(source),
        background_(std::move(background)),
        test_(std::move(test)) {}

  Values values_in(const Box& box) const override { return source_->read(box); }
  Values background() const override { return background_; }
  bool is_background(const Box& box) const override { return test_(box); }

 private:
  ArrayPtr source_;
  Values background_;
  std::function<bool(const Box&)> test_;
};

class CastArray : public Array {
 public:
  CastArray(const ArrayPtr& source, DType dtype)
      : Array(dtype, source->shape(), source->grain()), source_(source) {}

  Values values_in(const Box& box) const override { return cast(source_->read(box), dtype()); }

  Values background() const override {
    Values own = source_->background();
    return own.size() > 0 ? cast(std::move(own), dtype()) : Values();
  }
  bool is_background(const Box& box) const override { return source_->is_background(box); }

 private:
  ArrayPtr source_;
};

Shape swapped(const Shape& pair) { return {pair[1], pair[0]}; }

class TransposedArray : public Array {
 public:
  explicit TransposedArray(const ArrayPtr& source)
      : Array(source->dtype(), swapped(source->shape()), swapped(source->grain())),
        source_(source) {}

  const ArrayPtr& source() const { return source_; }

  Values values_in(const Box& box) const override {
    return transpose(source_->read({swapped(box.start), swapped(box.count)}), box.count[1],
                     box.count[0]);
  }

  Values background() const override { return source_->background(); }
  bool is_background(const Box& box) const override {
    return source_->is_background({swapped(box.start), swapped(box.count)});
  }

 private:
  ArrayPtr source_;
};

}  // namespace

ArrayPtr computed(DType dtype, Shape shape, Shape grain, std::function<Values(const Box&)> read) {
  return std::make_shared<ComputedArray>(dtype, std::move(shape), std::move(grain),
                                         std::move(read));
}

ArrayPtr in_memory(Values values, Shape shape) {
  return std::make_shared<HeldArray>(std::move(values), std::move(shape));
}

ArrayPtr in_memory(Values values) {
  const Index size = values.size();
  return in_memory(std::move(values), {size});
}

ArrayPtr text_list(std::vector<std::string> strings) {
  return in_memory(Values(std::move(strings)));
}

ArrayPtr text_scalar(std::string text) {
  return in_memory(Values(std::vector{std::move(text)}), {});
}

ArrayPtr bool_scalar(bool truth) {
  return in_memory(Values::of(DType::Bool, std::vector{static_cast<std::uint8_t>(truth)}), {});
}

ArrayPtr int_scalar(std::int64_t number) {
  return in_memory(Values::of(DType::Int64, std::vector{number}), {});
}

ArrayPtr row_numbers(Index length) {
  return computed(DType::Int64, {length}, {}, [](const Box& box) {
    Values numbers(DType::Int64, box.count[0]);
    std::iota(numbers.as<Index>().begin(), numbers.as<Index>().end(), box.start[0]);
    return numbers;
  });
}

ArrayPtr positions_as_names(Index length) { return to_text(row_numbers(length)); }

ArrayPtr with_background(const ArrayPtr& array, Values background,
                         std::function<bool(const Box&)> is_background) {
  return std::make_shared<ArrayWithBackground>(array, std::move(background),
                                               std::move(is_background));
}

ArrayPtr confined_to(const ArrayPtr& array, std::vector<Box> occupied, Values background) {
  return with_background(
      array, std::move(background), [boxes = std::move(occupied)](const Box& box) {
        auto next = std::ranges::upper_bound(boxes, box.start[0], {},
                                             [](const Box& own) { return own.along(0).end; });
        for (; next != boxes.end() && next->start[0] < box.along(0).end; ++next) {
          if (volume(intersect(*next, box).count) > 0) return false;
        }
        return true;
      });
}

ArrayPtr computed_from(const ArrayPtr& source, DType dtype,
                       std::function<Values(const Box&)> read) {
  if (source->dtype() != DType::String || source->rank() != 1 || dtype == DType::String)
    return computed(dtype, source->shape(), source->grain(), std::move(read));
  return computed(
      dtype, source->shape(), source->grain(),
      [source, dtype, read_piece = std::move(read)](const Box& box) {
        const Shape piece = grown_towards(source->grain(), source->shape(),
                                          static_cast<Index>(2 * kMiB / source->item_bytes()));
        Values values(dtype, 0);
        values.reserve(box.count[0]);
        for_each_cell(box, piece,
                      [&](const Box& cell) { values.append(read_piece(intersect(cell, box))); });
        return values;
      });
}

ArrayPtr mapped(const ArrayPtr& array, DType dtype, std::function<Values(Values)> transform) {
  return computed_from(array, dtype, [array, apply = std::move(transform)](const Box& box) {
    return apply(array->read(box));
  });
}

ArrayPtr mapped(const ArrayPtr& first, const ArrayPtr& second, DType dtype,
                std::function<Values(Values, Values)> transform) {
  require(first->shape() == second->shape(), "two arrays of one shape");
  return computed_from(first, dtype, [first, second, apply = std::move(transform)](const Box& box) {
    return apply(first->read(box), second->read(box));
  });
}

ArrayPtr cast(const ArrayPtr& array, DType dtype) {
  if (array->dtype() == dtype) return array;
  return std::make_shared<CastArray>(array, dtype);
}

ArrayPtr to_text(const ArrayPtr& array) {
  if (array->dtype() == DType::String) return array;
  return mapped(array, DType::String, [](Values values) { return to_text(std::move(values)); });
}

ArrayPtr permuted(const ArrayPtr& array, std::vector<std::size_t> order) {
  std::vector<std::size_t> axes(std::min(order.size(), array->rank()));
  std::iota(axes.begin(), axes.end(), 0);
  require(std::ranges::is_permutation(order, axes), "an order of the array's first axes");
  if (std::ranges::is_sorted(order)) return array;
  if (array->rank() == 2) return transposed(array);
  while (order.size() < array->rank()) order.push_back(order.size());
  Shape shape;
  Shape grain;
  for (const std::size_t axis : order) {
    shape.push_back(array->shape()[axis]);
    grain.push_back(array->grain()[axis]);
  }
  return computed(array->dtype(), shape, grain, [array, order](const Box& box) {
    Box source = box;
    for (std::size_t axis = 0; axis < order.size(); ++axis) {
      source.start[order[axis]] = box.start[axis];
      source.count[order[axis]] = box.count[axis];
    }
    std::vector<std::int64_t> positions{0};
    for (const std::size_t axis : order) {
      const Index stride =
          volume({source.count.begin() + static_cast<Index>(axis) + 1, source.count.end()});
      for (const std::int64_t outer : std::exchange(positions, {})) {
        for (Index i = 0; i < source.count[axis]; ++i) positions.push_back(outer + i * stride);
      }
    }
    return gather(array->read(source), positions);
  });
}

ArrayPtr transposed(const ArrayPtr& array) {
  require(array->rank() == 2, "a 2-D array to transpose");
  if (const auto* turned = dynamic_cast<const TransposedArray*>(array.get()))
    return turned->source();
  return std::make_shared<TransposedArray>(array);
}

ArrayPtr squeezed(const ArrayPtr& array, std::size_t rank) {
  Shape shape = array->shape();
  while (shape.size() > rank && shape.back() == 1) shape.pop_back();
  if (shape.size() != rank || rank == array->rank()) return array;
  return at_last_axes(array, Shape(array->rank() - rank, 0));
}

ArrayPtr side_by_side(const std::vector<ArrayPtr>& columns) {
  require(!columns.empty(), "at least one column");
  const Array& first = *columns.front();
  DType dtype = first.dtype();
  for (const ArrayPtr& column : columns) {
    require(column->shape() == Shape{first.length()}, "1-D columns of one length");
    dtype = common_type(dtype, column->dtype());
  }

  return computed(dtype, {first.length(), std::ssize(columns)}, {first.grain()[0], 1},
                  [columns, dtype](const Box& box) {
                    Values by_column(dtype, 0);
                    by_column.reserve(volume(box.count));
                    for (Index i = box.along(1).begin; i < box.along(1).end; ++i) {
                      by_column.append(cast(columns[i]->read_rows(box.along(0)), dtype));
                    }
                    return transpose(by_column, box.count[1], box.count[0]);
                  });
}

ArrayPtr at_last_axes(const ArrayPtr& array, const Shape& position) {
  require(position.size() <= array->rank(), "a position on no more axes than the array has");
  const Shape shape(array->shape().begin(), array->shape().end() - std::ssize(position));
  return computed(array->dtype(), shape, array->grain(), [array, position](Box box) {
    box.start.insert(box.start.end(), position.begin(), position.end());
    box.count.resize(array->rank(), 1);
    return array->read(box);
  });
}

}  // namespace adata
