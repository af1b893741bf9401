#include "adata/views.hpp"

#include <algorithm>

#include "model/algorithms/entries.hpp"
#include "model/views/spilled.hpp"

namespace adata {
namespace {

class SparseView : public SparseMatrix {
 public:
  SparseView(DType dtype, Shape shape, Axis major, std::optional<Index> entries,
             SparseOpener opener)
      : SparseMatrix(dtype, std::move(shape), major, entries), opener_(std::move(opener)) {}

  ReaderPtr open(Task& task) const override { return opener_(task); }

 private:
  SparseOpener opener_;
};

Entries with_axes_swapped(SparseBlock block) {
  Entries entries(block.values.dtype());
  entries.indices = lines_of_entries(block);
  entries.lines = std::move(block.indices);
  entries.values = std::move(block.values);
  return entries;
}

Buffer<std::int32_t> read_positions(const Array& array, Range range, Index axis_length) {
  const Values wide = cast(array.read_rows(range), DType::Int64);
  const auto [lowest, highest] = std::ranges::minmax(wide.as<std::int64_t>());
  require(lowest >= 0 && highest < axis_length, "triplets within the shape");
  Buffer<std::int32_t> positions(range.size());
  std::ranges::copy(wide.as<std::int64_t>(), positions.begin());
  return positions;
}

class EditingReader : public SparseReader {
 public:
  EditingReader(ReaderPtr source, std::function<void(SparseBlock&)> edit)
      : source_(std::move(source)), edit_(std::move(edit)) {}

  Range slab_from(Index begin, std::size_t bytes) const override {
    return source_->slab_from(begin, bytes);
  }

  SparseBlock read(Range lines, std::size_t bytes) const override {
    SparseBlock block = source_->read(lines, bytes);
    edit_(block);
    return block;
  }

  ReaderPtr with_lines(const Selection& lines) const override {
    ReaderPtr fewer = source_->with_lines(lines);
    return fewer ? std::make_shared<EditingReader>(std::move(fewer), edit_) : nullptr;
  }

 private:
  ReaderPtr source_;
  std::function<void(SparseBlock&)> edit_;
};

SparsePtr edited(const SparsePtr& matrix, DType dtype, Shape shape,
                 const std::function<void(SparseBlock&)>& edit) {
  return sparse_view(dtype, std::move(shape), matrix->major(), matrix->entries(), [=](Task& task) {
    return std::make_shared<EditingReader>(matrix->open(task), edit);
  });
}

class Densified : public Array {
 public:
  Densified(const SparsePtr& matrix, Task& task)
      : Array(matrix->dtype(), matrix->shape(),
              matrix->major() == Axis::Rows ? Shape{1, matrix->line_length()}
                                            : Shape{matrix->line_length(), 1}),
        matrix_(matrix),
        task_(task.kept()) {}

  Values values_in(const Box& box) const override {
    const bool by_rows = matrix_->major() == Axis::Rows;
    const Range lines = box.along(by_rows ? 0 : 1);
    const Range wanted = box.along(by_rows ? 1 : 0);
    Values dense = Values::zeros(dtype(), volume(box.count));
    // Few columns of many rows are a long read, so it is shared out.
    scan(reader(), lines, *task_,
         [&](const SparseBlock& block) {
           scatter(block, wanted, dense, (block.lines.begin - lines.begin) * wanted.size());
           return nullptr;
         },
         {.slab_bytes = task_->runtime().slab_bytes() / 2});
    return by_rows ? dense : transpose(dense, lines.size(), wanted.size());
  }

 private:
  const SparseReader& reader() const {
    return *reader_.get([&] { return matrix_->open(*task_); });
  }

  static void scatter(const SparseBlock& block, Range wanted, Values& dense, Index at) {
    with_word_type(dense.dtype(), [&]<class Word>(Word) {
      const auto from = block.values.as<Word>();
      const auto to = dense.as<Word>();
      for (Index line = 0; line < block.lines.size(); ++line, at += wanted.size()) {
        for (Index entry = block.offsets[line]; entry < block.offsets[line + 1]; ++entry) {
          const Index index = block.indices[entry];
          if (index >= wanted.begin && index < wanted.end)
            to[at + index - wanted.begin] = from[entry];
        }
      }
    });
  }

  SparsePtr matrix_;
  std::shared_ptr<Task> task_;
  mutable Once<ReaderPtr> reader_;
};

}  // namespace

SparsePtr sparse_view(DType dtype, Shape shape, Axis major, std::optional<Index> entries,
                      SparseOpener opener) {
  return std::make_shared<SparseView>(dtype, std::move(shape), major, entries, std::move(opener));
}

SparsePtr transposed(const SparsePtr& matrix) {
  return sparse_view(matrix->dtype(), Shape{matrix->shape()[1], matrix->shape()[0]},
                     other(matrix->major()), matrix->entries(),
                     [matrix](Task& task) { return matrix->open(task); });
}

SparsePtr reoriented(const SparsePtr& matrix, Axis major) {
  if (matrix->major() == major) return matrix;
  const auto sort = [matrix](Task& task) {
    EntrySorter sorter(matrix->dtype(), matrix->line_length(), task);
    // Sorting holds a block four times over.
    scan(*matrix->open(task), matrix->lines(), task,
         [&](SparseBlock block) { return sorter.add(with_axes_swapped(std::move(block))); },
         {.slab_bytes = task.runtime().slab_bytes() / 2});
    return sorter.finish();
  };
  return sparse_view(matrix->dtype(), matrix->shape(), major, matrix->entries(), sort);
}

SparsePtr as_sparse(const Element& matrix, Axis major) {
  if (const auto* sparse = matrix.as<SparsePtr>()) return reoriented(*sparse, major);
  require(is_real_matrix(matrix), "a matrix of real numbers to make sparse");
  return sparsified(*matrix.as<ArrayPtr>(), major);
}

SparsePtr mapped(const SparsePtr& matrix, DType dtype,
                 const std::function<Values(Values)>& transform) {
  return edited(matrix, dtype, matrix->shape(), [transform](SparseBlock& block) {
    block.values = transform(std::move(block.values));
  });
}

SparsePtr merged(const SparsePtr& matrix) {
  return edited(matrix, matrix->dtype(), matrix->shape(), make_canonical);
}

SparsePtr merged(const SparsePtr& matrix, const Origin& origin, Summary& summary) {
  return edited(matrix, matrix->dtype(), matrix->shape(),
                [origin, summary](SparseBlock& block) mutable {
                  const Index stored = block.entries();
                  within(origin, [&] { make_canonical(block); });
                  if (block.entries() < stored)
                    summary.warn(Code::EntriesAdded, origin.element,
                                 "has several entries at one position, and they are added up");
                });
}

SparsePtr shifted(const SparsePtr& matrix, Index first, Index width) {
  require(matrix->major() == Axis::Rows && first >= 0 && first + matrix->line_length() <= width,
          "a CSR matrix that fits the width");
  return edited(matrix, matrix->dtype(), {matrix->lines(), width}, [first](SparseBlock& block) {
    for (std::int32_t& index : block.indices) index += static_cast<std::int32_t>(first);
  });
}

SparsePtr opened_once(const SparsePtr& matrix) {
  return sparse_view(matrix->dtype(), matrix->shape(), matrix->major(), matrix->entries(),
                     [matrix, reader = std::make_shared<Once<ReaderPtr>>()](Task& task) {
                       return reader->get([&] { return matrix->open(task); });
                     });
}

SparsePtr cast(const SparsePtr& matrix, DType dtype) {
  if (matrix->dtype() == dtype) return matrix;
  return mapped(matrix, dtype, [dtype](Values values) { return cast(std::move(values), dtype); });
}

SparsePtr from_triplets(const ArrayPtr& rows, const ArrayPtr& columns, const ArrayPtr& values,
                        const Shape& shape) {
  require(rows->length() == values->length() && columns->length() == values->length(),
          "triplets of one length");
  const ArrayPtr data = values->dtype() == DType::Float16 ? cast(values, DType::Float32) : values;
  const auto sort = [=](Task& task) {
    const auto batch = std::max<Index>(
        static_cast<Index>(task.runtime().slab_bytes() / Entries::bytes_each(data->dtype())), 1);
    EntrySorter sorter(data->dtype(), shape[0], task);
    OrderedQueue queue(task);
    for (Index begin = 0; begin < data->length(); begin += batch) {
      queue.submit([&, range = Range{begin, std::min(begin + batch, data->length())}] {
        Entries entries(data->dtype());
        entries.lines = read_positions(*rows, range, shape[0]);
        entries.indices = read_positions(*columns, range, shape[1]);
        entries.values = data->read_rows(range);
        return sorter.add(entries);
      });
    }
    queue.drain();
    return sorter.finish();
  };
  return sparse_view(data->dtype(), shape, Axis::Rows, data->length(), sort);
}

ArrayPtr densified(const SparsePtr& matrix, Task& task) {
  return std::make_shared<Densified>(merged(matrix), task);
}

}  // namespace adata
