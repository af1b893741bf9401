#include "formats/anndata/stored_sparse.hpp"

#include "adata/held.hpp"
#include "adata/views.hpp"

namespace adata::anndata {
namespace {

ArrayPtr list_of_numbers(const Node& group, const char* name, bool real) {
  const NodePtr node = group.require(name);
  ArrayPtr array = node->array();
  if (array->rank() != 1 || array->dtype() == DType::String || (real && !is_real(array->dtype()))) {
    throw damaged("is not a list of numbers", node->origin());
  }
  return array;
}

CompressedMatrix::Parts parts_of(const Node& group, Summary& summary) {
  CompressedMatrix::Parts parts{list_of_numbers(group, "data", false),
                                list_of_numbers(group, "indices", true),
                                list_of_numbers(group, "indptr", true)};
  if (parts.data->dtype() == DType::Float16)
    summary.violation(Code::Encoding, group.path() + "/data", "is float16, which SciPy refuses");
  return parts;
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

Element decode_sparse(const Node& group, Axis major, Summary& summary) {
  const ArrayPtr stated = group.array_attribute("shape");
  const Shape shape = sparse_shape(stated ? stated : group.array_attribute("h5sparse_shape"));
  return compressed(parts_of(group, summary), shape, major, group.origin());
}

SparsePtr decode_sparse(const Node& group, const Shape& shape, Axis major, Summary& summary) {
  check_axes(shape);
  return std::get<SparsePtr>(compressed(parts_of(group, summary), shape, major, group.origin()));
}

}  // namespace adata::anndata
