#include "adata/model/spilled.hpp"

#include "adata/model/array_views.hpp"

namespace adata {
namespace {

ArrayPtr copy_of(const Array& array, Context& context) {
  if (array.dtype() == DType::String) return in_memory(array.read_all(), array.shape());
  const std::size_t item = size_of(array.dtype());
  const auto space = context.scratch().allocate(volume(array.shape()) * item);
  for_each_box(array, rows_of(array.shape(), {0, 1}).count, [&](const Box& box) {
    context.check_cancelled();
    const Values values = array.read(box);
    for_each_run(box, box, whole(array.shape()), [&](Index from, Index to, Index length) {
      space->write(to * item, values.bytes().subspan(from * item, length * item));
    });
  });
  return array_in(space->extent(), array.dtype(), array.shape());
}

}  // namespace

ArrayPtr array_in(Extent bytes, DType dtype, Shape shape) {
  const Box all = whole(shape);
  Shape row = rows_of(shape, {0, 1}).count;
  return computed(dtype, std::move(shape), std::move(row),
                  [stored = std::move(bytes), dtype, all](const Box& box) {
                    const std::size_t item = size_of(dtype);
                    Values values(dtype, volume(box.count));
                    for_each_run(box, all, box, [&](Index from, Index to, Index length) {
                      stored.read(from * item, values.bytes().subspan(to * item, length * item));
                    });
                    return values;
                  });
}

ArrayPtr spilled(const ArrayPtr& array, Context& context) {
  const auto copy = std::make_shared<Once<ArrayPtr>>();
  return computed(array->dtype(), array->shape(), rows_of(array->shape(), {0, 1}).count,
                  [array, copy, &context](const Box& box) {
                    return copy->get([&] { return copy_of(*array, context); })->read(box);
                  });
}

}  // namespace adata
