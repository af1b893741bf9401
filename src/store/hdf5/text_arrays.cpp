#include "store/hdf5/text_arrays.hpp"

#include <algorithm>

#include "adata/views.hpp"
#include "model/views/spilled.hpp"
#include "store/hdf5/text_heap.hpp"

namespace adata::hdf5 {
namespace {

/// `read_references` fills zeros with the references of a box.
ArrayPtr texts_of(const std::shared_ptr<const OpenFile>& file, const Origin& origin, Shape shape,
                  Shape grain, const std::function<void(const Box&, ByteSpan)>& read_references) {
  return computed(DType::String, std::move(shape), std::move(grain), [=](const Box& box) {
    Values texts = within(origin, [&] {
      std::vector<std::byte> references(volume(box.count) * kTextReferenceSize);
      read_references(box, references);
      return read_heap_texts(file->bytes(), references);
    });
    ensure_utf8(texts, origin, file->task().summary());
    return texts;
  });
}

/// A chunk holds only references, and is quick to decode again, but its strings may be long.
Shape grain_of_texts(const ChunkedItems& references) {
  constexpr Index kMostRows = 64;
  Shape grain = references.grain();
  if (!grain.empty()) grain[0] = std::min(grain[0], kMostRows);
  return grain;
}

/// The strings of a record lie together in the heap, so reading each field by itself would read the
/// whole heap for each. They are read once instead, to scratch space, as one list that has a run of
/// rows of each field in turn.
std::vector<ArrayPtr> read_together(const std::shared_ptr<const OpenFile>& file,
                                    const TextReferences& fields, const Origin& origin) {
  constexpr Index kTextsAtOnce = Index{1} << 15;
  const Index rows = fields.front()->layout().shape[0];
  const Index run = std::clamp<Index>(kTextsAtOnce / std::ssize(fields), 1, rows);
  const Index turn = run * std::ssize(fields);
  const auto read_references = [=](const Box& box, ByteSpan out) {
    for (Index at = box.start[0]; at < box.along(0).end;) {
      const Index row = at / turn * run + at % run;
      const Index count = std::min(run - at % run, box.along(0).end - at);
      if (const Index stored = std::min(count, rows - row); stored > 0)
        fields[at % turn / run]->read(
            {{row}, {stored}},
            out.subspan((at - box.start[0]) * kTextReferenceSize, stored * kTextReferenceSize));
      at += count;
    }
  };
  const ArrayPtr all = spilled(
      texts_of(file, origin, {ceil_div(rows, run) * turn}, {turn}, read_references), file->task());

  std::vector<ArrayPtr> arrays;
  arrays.reserve(fields.size());
  for (Index field = 0; field < std::ssize(fields); ++field) {
    arrays.push_back(computed(DType::String, {rows}, {}, [=](const Box& box) {
      std::vector<std::string> texts;
      for (Index row = box.start[0]; row < box.along(0).end;
           row = box.start[0] + std::ssize(texts)) {
        const Index at = row / run * turn + field * run + row % run;
        Values part = all->read_rows({at, at + std::min(run - row % run, box.along(0).end - row)});
        std::ranges::move(part.strings(), std::back_inserter(texts));
      }
      return Values(std::move(texts));
    }));
  }
  return arrays;
}

}  // namespace

std::vector<ArrayPtr> text_arrays(const std::shared_ptr<const OpenFile>& file,
                                  const TextReferences& fields, const Origin& origin) {
  constexpr std::size_t kFewFields = 8;
  const Shape& shape = fields.front()->layout().shape;
  if (fields.size() > kFewFields && shape.size() == 1 && shape[0] > 0)
    return read_together(file, fields, origin);
  std::vector<ArrayPtr> arrays;
  arrays.reserve(fields.size());
  for (const auto& items : fields) {
    const ArrayPtr texts =
        texts_of(file, origin, shape, grain_of_texts(*items),
                 [items](const Box& box, ByteSpan out) { items->read(box, out); });
    const auto is_empty = [items, origin](const Box& box) {
      return within(origin, [&] { return items->stores_none_of(box); });
    };
    // A history has hundreds of single strings, and is consulted again and again.
    arrays.push_back(shape.empty() ? spilled(texts, file->task())
                                   : with_background(texts, Values(DType::String, 1), is_empty));
  }
  return arrays;
}

}  // namespace adata::hdf5
