#include "adata/model/array_views.hpp"

#include <algorithm>
#include <numeric>

namespace adata {
namespace {

class ComputedArray : public Array {
 public:
  ComputedArray(DType dtype, Shape shape, Shape grain, std::function<Values(const Box&)> read)
      : Array(dtype, std::move(shape), std::move(grain)), read_(std::move(read)) {}

  Values read(const Box& box) const override { return read_(box); }

 private:
  std::function<Values(const Box&)> read_;
};

Shape swapped(const Shape& pair) { return {pair[1], pair[0]}; }

}  // namespace

ArrayPtr computed(DType dtype, Shape shape, Shape grain, std::function<Values(const Box&)> read) {
  return std::make_shared<ComputedArray>(dtype, std::move(shape), std::move(grain),
                                         std::move(read));
}

ArrayPtr in_memory(Values values, Shape shape) {
  const DType dtype = values.dtype();
  const Box all = whole(shape);
  return computed(dtype, std::move(shape), {}, [all, held = std::move(values)](const Box& box) {
    Values part(held.dtype(), volume(box.count));
    copy_overlap(held, all, part, box);
    return part;
  });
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

ArrayPtr positions_as_names(Index length) {
  return computed(DType::String, {length}, {}, [](const Box& box) {
    Values positions(DType::Int64, box.count[0]);
    const auto numbers = positions.as<std::int64_t>();
    std::iota(numbers.begin(), numbers.end(), box.start[0]);
    return to_text(std::move(positions));
  });
}

ArrayPtr mapped(const ArrayPtr& array, DType dtype, std::function<Values(Values)> transform) {
  return computed(
      dtype, array->shape(), array->grain(),
      [array, apply = std::move(transform)](const Box& box) { return apply(array->read(box)); });
}

ArrayPtr mapped(const ArrayPtr& first, const ArrayPtr& second, DType dtype,
                std::function<Values(Values, Values)> transform) {
  return computed(dtype, first->shape(), first->grain(),
                  [first, second, apply = std::move(transform)](const Box& box) {
                    return apply(first->read(box), second->read(box));
                  });
}

ArrayPtr cast(const ArrayPtr& array, DType dtype) {
  if (array->dtype() == dtype) return array;
  return mapped(array, dtype, [dtype](Values values) { return cast(std::move(values), dtype); });
}

ArrayPtr to_text(const ArrayPtr& array) {
  if (array->dtype() == DType::String) return array;
  return mapped(array, DType::String, [](Values values) { return to_text(std::move(values)); });
}

ArrayPtr transposed(const ArrayPtr& array) {
  return computed(array->dtype(), swapped(array->shape()), swapped(array->grain()),
                  [array](const Box& box) {
                    const Box source{swapped(box.start), swapped(box.count)};
                    return transpose(array->read(source), source.count[0], source.count[1]);
                  });
}

ArrayPtr squeezed(const ArrayPtr& array, std::size_t rank) {
  Shape shape = array->shape();
  while (shape.size() > rank && shape.back() == 1) shape.pop_back();
  if (shape.size() != rank || rank == array->rank()) return array;
  return computed(array->dtype(), shape, array->grain(), [array](Box box) {
    box.start.resize(array->rank(), 0);
    box.count.resize(array->rank(), 1);
    return array->read(box);
  });
}

ArrayPtr side_by_side(const std::vector<ArrayPtr>& columns) {
  const Array& first = *columns.front();
  DType dtype = first.dtype();
  for (const ArrayPtr& column : columns) dtype = common_type(dtype, column->dtype());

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

ArrayPtr column_of(const ArrayPtr& array, Index column) {
  return computed(array->dtype(), {array->length()}, array->grain(),
                  [array, column](const Box& box) {
                    return array->read({{box.start[0], column}, {box.count[0], 1}});
                  });
}

}  // namespace adata
