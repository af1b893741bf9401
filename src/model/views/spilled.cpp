#include "model/views/spilled.hpp"

#include "adata/views.hpp"
#include "runtime/scratch.hpp"

namespace adata {
namespace {

ArrayPtr copy_of(const Array& array, Task& task) {
  constexpr std::size_t kMostHeld = 16 * kKiB;
  const std::size_t item = size_of(array.dtype());
  if (array.dtype() == DType::String || volume(array.shape()) * item <= kMostHeld)
    return in_memory(array.read_all(), array.shape());
  const auto space = task.runtime().scratch().allocate(volume(array.shape()) * item);
  for_each_box(array, rows_of(array.shape(), {0, 1}).count, [&](const Box& box) {
    task.check_cancelled();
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

ArrayPtr spilled(const ArrayPtr& array, Task& task) {
  const auto copy = std::make_shared<Once<ArrayPtr>>();
  return computed(array->dtype(), array->shape(), rows_of(array->shape(), {0, 1}).count,
                  [array, copy, kept = task.kept()](const Box& box) {
                    return copy->get([&] { return copy_of(*array, *kept); })->read(box);
                  });
}

}  // namespace adata
