#include "model/views/spilled.hpp"

#include "adata/views.hpp"
#include "model/views/stacked.hpp"
#include "runtime/scratch.hpp"

namespace adata {
namespace {

/// A list of strings as their bytes, and where each starts and the last ends.
ArrayPtr texts_in_scratch(const Values& texts, Scratch& scratch) {
  std::vector<std::int64_t> offsets(texts.size() + 1);
  Bytes joined;
  for (Index i = 0; i < texts.size(); ++i) {
    append(joined, text_bytes(texts.strings()[i]));
    offsets[i + 1] = std::ssize(joined);
  }
  const ArrayPtr starts =
      array_in(scratch.keep(std::as_bytes(std::span(offsets))), DType::Int64, {texts.size() + 1});
  return computed(
      DType::String, {texts.size()}, {}, [starts, all = scratch.keep(joined)](const Box& box) {
        const Values own = starts->read_rows({box.start[0], box.along(0).end + 1});
        const std::span at = own.as<std::int64_t>();
        const Bytes bytes = all.part(at.front(), at.back() - at.front()).read_all();
        Values values(DType::String, box.count[0]);
        for (Index i = 0; i < box.count[0]; ++i)
          values.strings()[i] = as_text(bytes).substr(at[i] - at.front(), at[i + 1] - at[i]);
        return values;
      });
}

ArrayPtr copy_of_texts(const Array& list, Task& task) {
  std::vector<ArrayPtr> parts;
  OrderedQueue queue(task);
  for_each_box(list, {1}, [&](const Box& box) {
    queue.submit([&, box] {
      return [&parts, part = texts_in_scratch(list.read(box), task.runtime().scratch())] {
        parts.push_back(part);
      };
    });
  });
  queue.drain();
  return stacked(std::move(parts));
}

ArrayPtr copy_of(const Array& array, Task& task) {
  constexpr std::size_t kMostHeld = 16 * kKiB;
  const std::size_t item = size_of(array.dtype());
  const bool text = array.dtype() == DType::String;
  if ((text && array.rank() > 1) || volume(array.shape()) * item <= kMostHeld)
    return in_memory(array.read_all(), array.shape());
  if (text) return copy_of_texts(array, task);
  const auto space = task.runtime().scratch().allocate(volume(array.shape()) * item);
  OrderedQueue queue(task);
  for_each_box(array, rows_of(array.shape(), {0, 1}).count, [&](const Box& box) {
    queue.submit([&, box] {
      const Values values = array.read(box);
      for_each_run(box, box, whole(array.shape()), [&](Index from, Index to, Index length) {
        space->write(to * item, values.bytes().subspan(from * item, length * item));
      });
      return nullptr;
    });
  });
  queue.drain();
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
