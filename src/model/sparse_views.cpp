#include "adata/model/sparse_views.hpp"

#include <algorithm>
#include <mutex>

#include "adata/model/array_views.hpp"
#include "adata/model/dense_scan.hpp"
#include "adata/model/entries.hpp"

namespace adata {
namespace {

class SparseView : public SparseMatrix {
 public:
  using Opener = std::function<std::shared_ptr<const SparseReader>(Context&)>;

  SparseView(DType dtype, Shape shape, Axis major, std::optional<Index> entries, Opener opener)
      : SparseMatrix(dtype, std::move(shape), major, entries), opener_(std::move(opener)) {}

  std::shared_ptr<const SparseReader> open(Context& context) const override {
    return opener_(context);
  }

 private:
  Opener opener_;
};

ArrayPtr without_halves(const ArrayPtr& array) {
  return array->dtype() == DType::Float16 ? cast(array, DType::Float32) : array;
}

/// The values in one grain's worth of lines.
Index band_size(const Array& array, Axis major) {
  const std::size_t axis = major == Axis::Rows ? 0 : 1;
  return array.grain()[axis] * array.shape()[1 - axis];
}

Entries with_axes_swapped(SparseBlock block) {
  Entries entries(block.values.dtype());
  entries.indices = lines_of_entries(block);
  entries.lines = std::move(block.indices);
  entries.values = std::move(block.values);
  return entries;
}

Buffer<std::int32_t> read_positions(const Array& array, Range range) {
  Buffer<std::int32_t> positions;
  append(positions, cast(array.read_rows(range), DType::Int32).as<std::int32_t>());
  return positions;
}

class CastingReader : public SparseReader {
 public:
  CastingReader(std::shared_ptr<const SparseReader> source, DType dtype)
      : source_(std::move(source)), dtype_(dtype) {}

  Range slab_from(Index begin, std::size_t bytes) const override {
    return source_->slab_from(begin, bytes);
  }

  SparseBlock read(Range lines, std::size_t bytes) const override {
    SparseBlock block = source_->read(lines, bytes);
    block.values = cast(std::move(block.values), dtype_);
    return block;
  }

 private:
  std::shared_ptr<const SparseReader> source_;
  DType dtype_;
};

class Densified : public Array {
 public:
  Densified(const SparsePtr& matrix, Context& context)
      : Array(matrix->dtype(), matrix->shape(),
              matrix->major() == Axis::Rows ? Shape{1, matrix->line_length()}
                                            : Shape{matrix->line_length(), 1}),
        matrix_(matrix),
        context_(context) {}

  Values read(const Box& box) const override {
    const bool by_rows = matrix_->major() == Axis::Rows;
    const Range lines = box.along(by_rows ? 0 : 1);
    const Range wanted = box.along(by_rows ? 1 : 0);
    Values dense = Values::zeros(dtype(), volume(box.count));
    for (Index begin = lines.begin; begin < lines.end;) {
      const std::size_t bytes = context_.slab_bytes();
      const Index end = std::min(reader().slab_from(begin, bytes).end, lines.end);
      const SparseBlock block = reader().read({begin, end}, bytes);
      scatter(block, wanted, dense, (begin - lines.begin) * wanted.size());
      begin = block.lines.end;
    }
    return by_rows ? dense : transpose(dense, lines.size(), wanted.size());
  }

 private:
  const SparseReader& reader() const {
    const std::scoped_lock lock(mutex_);
    if (!reader_) reader_ = matrix_->open(context_);
    return *reader_;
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
  Context& context_;
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const SparseReader> reader_;
};

}  // namespace

SparsePtr sparsified(const ArrayPtr& array, Axis major) {
  // A band this large is unlikely to fit a slab even as entries, and would be read many times over.
  constexpr Index kCostlyBand = Index{32} << 20;
  constexpr Index kUsualGrain = 64;
  const Index band = band_size(*array, major);
  const bool turn = band > kCostlyBand && band > band_size(*array, other(major)) &&
                    array->grain()[major == Axis::Rows ? 0 : 1] > kUsualGrain;
  const Axis read_along = turn ? other(major) : major;

  const ArrayPtr source = without_halves(array);
  return reoriented(
      std::make_shared<SparseView>(
          source->dtype(), source->shape(), read_along, std::nullopt,
          [=](Context& context) { return scan_for_entries(source, read_along, context); }),
      major);
}

SparsePtr transposed(const SparsePtr& matrix) {
  return std::make_shared<SparseView>(
      matrix->dtype(), Shape{matrix->shape()[1], matrix->shape()[0]}, other(matrix->major()),
      matrix->entries(), [matrix](Context& context) { return matrix->open(context); });
}

SparsePtr reoriented(const SparsePtr& matrix, Axis major) {
  if (matrix->major() == major) return matrix;
  const auto sort = [matrix](Context& context) {
    EntrySorter sorter(matrix->dtype(), matrix->line_length(), context);
    // Sorting holds a block four times over.
    scan(*matrix->open(context), matrix->lines(), context,
         [&](SparseBlock block) { return sorter.add(with_axes_swapped(std::move(block))); },
         {.slab_bytes = context.slab_bytes() / 2});
    return sorter.finish();
  };
  return std::make_shared<SparseView>(matrix->dtype(), matrix->shape(), major, matrix->entries(),
                                      sort);
}

SparsePtr as_sparse(const Element& matrix, Axis major) {
  if (const auto* sparse = matrix.as<SparsePtr>()) return reoriented(*sparse, major);
  return sparsified(*matrix.as<ArrayPtr>(), major);
}

SparsePtr cast(const SparsePtr& matrix, DType dtype) {
  if (matrix->dtype() == dtype) return matrix;
  return std::make_shared<SparseView>(
      dtype, matrix->shape(), matrix->major(), matrix->entries(), [=](Context& context) {
        return std::make_shared<CastingReader>(matrix->open(context), dtype);
      });
}

SparsePtr from_triplets(const ArrayPtr& rows, const ArrayPtr& columns, const ArrayPtr& values,
                        const Shape& shape) {
  const ArrayPtr data = without_halves(values);
  const auto sort = [=](Context& context) {
    const auto batch =
        static_cast<Index>(context.slab_bytes() / Entries::bytes_each(data->dtype()));
    EntrySorter sorter(data->dtype(), shape[0], context);
    OrderedQueue queue(context);
    for (Index begin = 0; begin < data->length(); begin += batch) {
      queue.submit([&, range = Range{begin, std::min(begin + batch, data->length())}] {
        Entries entries(data->dtype());
        entries.lines = read_positions(*rows, range);
        entries.indices = read_positions(*columns, range);
        entries.values = data->read_rows(range);
        return sorter.add(entries);
      });
    }
    queue.drain();
    return sorter.finish();
  };
  return std::make_shared<SparseView>(data->dtype(), shape, Axis::Rows, data->length(), sort);
}

ArrayPtr densified(const SparsePtr& matrix, Context& context) {
  return std::make_shared<Densified>(matrix, context);
}

}  // namespace adata
