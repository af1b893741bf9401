#include "formats/anndata/stored_sparse.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "model/views/stacked.hpp"

namespace adata::anndata {
namespace {

Origin part_of(const Origin& group, const char* name) {
  return {group.file, join_path(group.element, name)};
}

Error index_off_axis(std::int64_t index, Index length, const Origin& group) {
  return damaged(fmt::format("has the index {} on an axis of length {}", index, length),
                 part_of(group, "indices"));
}

class StoredLines : public SparseReader {
 public:
  /// Without `data`, blocks have no values.
  StoredLines(const StoredSparse& matrix, ArrayPtr data, Origin origin)
      : data_(std::move(data)),
        indices_(matrix.parts().indices),
        line_length_(matrix.line_length()),
        dtype_(matrix.dtype()),
        origin_(std::move(origin)),
        indptr_(cast(matrix.parts().indptr->read_all(), DType::Int64)),
        offsets_(std::as_const(indptr_).as<std::int64_t>()) {
    const Origin pointers = part_of(origin_, "indptr");
    if (offsets_.front() != 0)
      throw damaged(fmt::format("starts at {}, not 0", offsets_.front()), pointers);
    if (const auto fall = std::ranges::is_sorted_until(offsets_); fall != offsets_.end()) {
      throw damaged(fmt::format("decreases at position {}", fall - offsets_.begin()), pointers);
    }
    if (entries() > indices_->length()) {
      throw damaged(
          fmt::format("ends at {}, past the {} stored values", entries(), indices_->length()),
          pointers);
    }
  }

  Index entries() const { return offsets_.back(); }

  Range slab_from(Index begin, std::size_t bytes) const override {
    return slab_by_offsets(offsets_, begin, dtype_, bytes);
  }

  SparseBlock read(Range lines, std::size_t /*bytes*/) const override {
    const Range stored{offsets_[lines.begin], offsets_[lines.end]};
    SparseBlock block{lines, {}, read_indices(stored), data_ ? data_->read_rows(stored) : Values()};
    block.offsets.reserve(lines.size() + 1);
    for (Index line = lines.begin; line <= lines.end; ++line)
      block.offsets.push_back(offsets_[line] - stored.begin);
    return block;
  }

 private:
  Buffer<std::int32_t> read_indices(Range stored) const {
    // A piece at a time, so that wide indices are never held beside their narrow copy.
    const Index piece = round_up(Index{1} << 16, indices_->grain()[0]);
    Buffer<std::int32_t> indices(stored.size());
    for (Index begin = stored.begin; begin < stored.end;) {
      const Index end = std::min((begin / piece + 1) * piece, stored.end);
      Values values = indices_->read_rows({begin, end});
      std::int32_t* out = &indices[begin - stored.begin];
      if (values.dtype() == DType::Int32) {
        narrow<std::uint32_t>(values, out);
      } else {
        narrow<std::uint64_t>(cast(std::move(values), DType::Int64), out);
      }
      begin = end;
    }
    return indices;
  }

  /// Taken as unsigned, a negative index is as far out of range as a large one.
  template <class Unsigned>
  void narrow(const Values& values, std::int32_t* out) const {
    Unsigned largest = 0;
    for (const Unsigned index : values.as<Unsigned>()) {
      largest = std::max(largest, index);
      *out++ = static_cast<std::int32_t>(index);
    }
    if (largest >= static_cast<Unsigned>(line_length_)) {
      throw index_off_axis(static_cast<std::make_signed_t<Unsigned>>(largest), line_length_,
                           origin_);
    }
  }

  ArrayPtr data_;
  ArrayPtr indices_;
  Index line_length_;
  DType dtype_;
  Origin origin_;
  Values indptr_;
  std::span<const std::int64_t> offsets_;
};

ArrayPtr list_of_numbers(const Node& group, const char* name, bool real) {
  const NodePtr node = group.require(name);
  ArrayPtr array = node->array();
  if (array->rank() != 1 || array->dtype() == DType::String || (real && !is_real(array->dtype()))) {
    throw damaged("is not a list of numbers", node->origin());
  }
  return array;
}

StoredSparse::Parts parts_of(const Node& group, const Shape& shape, Axis major, Summary& summary) {
  StoredSparse::Parts parts{list_of_numbers(group, "data", false),
                            list_of_numbers(group, "indices", true),
                            list_of_numbers(group, "indptr", true)};
  if (parts.data->dtype() == DType::Float16) {
    summary.violation(Code::Encoding, group.path() + "/data", "is float16, which SciPy refuses");
    parts.data = cast(parts.data, DType::Float32);
  }
  const Index lines = shape[major == Axis::Rows ? 0 : 1];
  if (parts.indptr->length() != lines + 1) {
    throw damaged(fmt::format("has {} pointers, but the shape {} needs {}", parts.indptr->length(),
                              describe(shape), lines + 1),
                  part_of(group.origin(), "indptr"));
  }
  if (parts.indices->length() != parts.data->length()) {
    throw damaged(
        fmt::format("has {} indices for {} values", parts.indices->length(), parts.data->length()),
        part_of(group.origin(), "indices"));
  }
  return parts;
}

WideSparse wide_matrix(const StoredSparse::Parts& parts, const Shape& shape, Axis major,
                       const Origin& origin) {
  const Index length = shape[major == Axis::Rows ? 1 : 0];
  const ArrayPtr indices =
      mapped(cast(parts.indices, DType::Int64), DType::Int64, [=](Values values) {
        for (const std::int64_t index : values.as<std::int64_t>()) {
          if (index < 0 || index >= length) throw index_off_axis(index, length, origin);
        }
        return values;
      });
  const ArrayPtr zeros = filled(Values::zeros(DType::Int32, 1), indices->shape());
  const auto by_line = [&](const ArrayPtr& list) {
    return std::make_shared<StoredSparse>(StoredSparse::Parts{list, zeros, parts.indptr},
                                          Shape{parts.indptr->length() - 1, 1}, Axis::Rows, origin);
  };
  return {shape, major, by_line(parts.data), by_line(indices)};
}

}  // namespace

Shape sparse_shape(const ArrayPtr& stated) {
  if (!stated || volume(stated->shape()) != 2 || !is_real(stated->dtype())) {
    throw damaged("lacks a shape of two numbers");
  }
  const Values lengths = cast(stated->read_all(), DType::Int64);
  Shape shape(lengths.as<std::int64_t>().begin(), lengths.as<std::int64_t>().end());
  if (shape[0] < 0 || shape[1] < 0) throw damaged("has the impossible shape " + describe(shape));
  return shape;
}

StoredSparse::StoredSparse(Parts parts, Shape shape, Axis major, Origin origin)
    : SparseMatrix(parts.data->dtype(), std::move(shape), major, parts.data->length()),
      parts_(std::move(parts)),
      origin_(std::move(origin)) {}

std::shared_ptr<const SparseReader> StoredSparse::open(Task& /*task*/) const {
  return std::make_shared<StoredLines>(*this, parts_.data, origin_);
}

StoredSparse::Survey StoredSparse::survey(Task& task) const {
  const StoredLines reader(*this, nullptr, origin_);
  bool canonical = true;
  scan(reader, lines(), task, [&](const SparseBlock& block) {
    return [&canonical, ascending = indices_ascend(block)] { canonical = canonical && ascending; };
  });
  return {canonical, reader.entries() != parts_.data->length()};
}

void StoredSparse::check_index_range() const {
  for_each_block(*cast(parts_.indices, DType::Int64), [&](Range, const Values& indices) {
    const auto [lowest, highest] = std::ranges::minmax(indices.as<std::int64_t>());
    if (lowest < 0 || highest >= line_length())
      throw index_off_axis(lowest < 0 ? lowest : highest, line_length(), origin_);
  });
}

Element decode_sparse(const Node& group, Axis major, Summary& summary) {
  const ArrayPtr stated = group.array_attribute("shape");
  const Shape shape = sparse_shape(stated ? stated : group.array_attribute("h5sparse_shape"));
  if (std::ranges::max(shape) <= kMaxAxisLength) return decode_sparse(group, shape, major, summary);
  if (shape[major == Axis::Rows ? 0 : 1] > kMaxAxisLength) {
    throw Unsupported(
        fmt::format("has the shape {}, and so pointers past the limit of 2^31-1", describe(shape)),
        "Store it along its other axis");
  }
  return wide_matrix(parts_of(group, shape, major, summary), shape, major, group.origin());
}

SparsePtr decode_sparse(const Node& group, const Shape& shape, Axis major, Summary& summary) {
  check_axes(shape);
  return std::make_shared<StoredSparse>(parts_of(group, shape, major, summary), shape, major,
                                        group.origin());
}

}  // namespace adata::anndata
