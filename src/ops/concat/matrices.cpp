#include <algorithm>
#include <cmath>

#include "adata/views.hpp"
#include "model/views/stacked.hpp"
#include "ops/concat/parts.hpp"

namespace adata {
namespace {

DType joint_type_of(const auto& shares) {
  std::optional<DType> joint;
  for (const Share<Element>& share : shares) {
    if (share.value == nullptr) continue;
    const std::optional<DType> own = dtype_of(*share.value);
    if (!own)
      throw Unsupported("it is " + std::string(describe_kind(*share.value)) +
                        ", which cannot be joined to the others");
    if (joint && *joint != *own && !(is_real(*joint) && is_real(*own)))
      throw Unsupported("no dtype holds its values from all inputs");
    joint = joint_type(joint.value_or(*own), *own);
  }
  return joint.value();
}

/// The narrowest type that has both the values and the fill, exactly if that is whole.
DType with_room_for(double fill, DType dtype) {
  if (!is_real(dtype)) return dtype;
  if (is_float(dtype)) return dtype == DType::Float16 ? DType::Float32 : dtype;
  const Values wanted = one_value(DType::Float64, fill);
  for (const DType wider :
       {dtype, joint_type(dtype, DType::Int32), joint_type(dtype, DType::Int64)}) {
    if (!is_float(wider) && cast(cast(wanted, wider), DType::Float64) == wanted) return wider;
  }
  return DType::Float64;
}

SparsePtr as_csr(const Element& matrix) {
  if (matrix.as<SparsePtr>() == nullptr && !is_real_matrix(matrix))
    throw Unsupported("it is sparse in some inputs, and no matrix of real numbers in others");
  return as_sparse(matrix, Axis::Rows);
}

ArrayPtr dense_part(const std::string& path, const MatrixShare& share, DType dtype, Shape shape,
                    double fill, Task& task) {
  shape[0] = share.rows;
  if (shape.size() > 1) shape[1] = share.columns.size();
  const auto padding = [&] {
    return dtype == DType::String ? Values(dtype, 1) : one_value(dtype, fill);
  };
  if (share.value == nullptr) return filled(padding(), std::move(shape));
  const auto* sparse = share.value->as<SparsePtr>();
  ArrayPtr array = widened(
      sparse != nullptr ? densified(merged(as_csr(*sparse), {{}, path}, task.summary()), task)
                        : *share.value->as<ArrayPtr>(),
      dtype);
  if (array->rank() > 1)
    array = selected(array, Axis::Columns, share.columns, task,
                     share.columns.has_gaps() ? padding() : Values());
  if (array->shape() != shape) throw Unsupported("its shape differs between the inputs");
  return array;
}

}  // namespace

Element stack_matrices(const std::string& path, const std::vector<MatrixShare>& shares,
                       std::optional<double> fill, Task& task) {
  const auto is_padded = [](const MatrixShare& share) {
    return share.value == nullptr || share.columns.has_gaps();
  };
  const bool sparse = std::ranges::any_of(shares, [](const MatrixShare& share) {
    return share.value != nullptr && share.value->as<SparsePtr>() != nullptr;
  });
  const double padding = fill.value_or(sparse ? 0 : NAN);
  DType dtype = joint_type_of(shares);
  if (std::ranges::any_of(shares, is_padded)) dtype = with_room_for(padding, dtype);
  const auto present =
      std::ranges::find_if(shares, [](const MatrixShare& share) { return share.value != nullptr; });
  const Shape shape = shape_of(*present->value).value();

  if (!sparse) {
    std::vector<ArrayPtr> parts;
    parts.reserve(shares.size());
    for (const MatrixShare& share : shares)
      parts.push_back(dense_part(path, share, dtype, shape, padding, task));
    return stacked(std::move(parts));
  }
  std::vector<SparsePtr> parts;
  for (const MatrixShare& share : shares) {
    if (is_padded(share) && padding != 0) {
      parts.push_back(as_csr(dense_part(path, share, dtype, shape, padding, task)));
    } else if (share.value == nullptr) {
      parts.push_back(no_entries(dtype, {share.rows, share.columns.size()}));
    } else {
      parts.push_back(widened(selected(as_csr(*share.value), Axis::Columns, share.columns), dtype));
    }
  }
  return stacked(std::move(parts));
}

WideSparse stack_wide(const std::vector<Share<Element>>& shares) {
  std::optional<Index> width;
  std::optional<DType> dtype;
  for (const auto& share : shares) {
    if (share.value == nullptr) continue;
    const auto* own = share.value->as<WideSparse>();
    if (own == nullptr || own->major != Axis::Rows ||
        own->shape[1] != width.value_or(own->shape[1]))
      throw Unsupported(
          "its width differs between the inputs, so its columns are not the same places");
    width = own->shape[1];
    dtype = joint_type(dtype.value_or(own->values->dtype()), own->values->dtype());
    if (dtype == DType::String) throw Unsupported("no dtype holds its values from all inputs");
  }
  const auto stack = [&](SparsePtr WideSparse::*part, DType joint) {
    std::vector<SparsePtr> parts;
    parts.reserve(shares.size());
    for (const auto& [matrix, rows] : shares)
      parts.push_back(matrix != nullptr ? widened(matrix->as<WideSparse>()->*part, joint)
                                        : no_entries(joint, {rows, 1}));
    return stacked(std::move(parts));
  };
  const SparsePtr values = stack(&WideSparse::values, dtype.value());
  return {{values->lines(), width.value()},
          Axis::Rows,
          values,
          stack(&WideSparse::indices, DType::Int64)};
}

SparsePtr block_diagonal(const std::vector<Share<Element>>& shares) {
  const DType joint = joint_type_of(shares);
  const DType dtype = joint == DType::Float16 ? DType::Float32 : joint;
  Index total = 0;
  for (const Share<Element>& share : shares) total += share.rows;
  std::vector<SparsePtr> parts;
  Index first = 0;
  for (const Share<Element>& share : shares) {
    parts.push_back(share.value == nullptr
                        ? no_entries(dtype, {share.rows, total})
                        : shifted(widened(as_csr(*share.value), dtype), first, total));
    first += share.rows;
  }
  return stacked(std::move(parts));
}

}  // namespace adata
