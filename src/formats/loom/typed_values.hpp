#pragma once

#include "adata/summary.hpp"
#include "formats/r_values.hpp"
#include "store/node.hpp"

// What a loom's stored values mean: text with references, and R's factors, logicals and NAs.
namespace adata::loom {

/// The attribute with which we mark int32 datasets as `without_na`.
inline constexpr const char* kWithoutNaMark = "adata-without-NA";

RMarks type_marks(const Node& dataset);

/// Whether an HDF5 attribute is a type mark or a timestamp, rather than data.
bool is_bookkeeping(std::string_view attribute_name);

/// An array, or for one axis perhaps a categorical or nullable. Integers may be read to find NAs.
Element typed_values(const StoredField& field, const RMarks& marks);

/// A matrix, which is too large to search for NAs unless it declares them.
ArrayPtr typed_matrix(const Node& dataset, Summary& summary);

/// A global attribute or other free-standing value, with a list of one as a scalar.
Element typed_global(const Stored& stored, const RMarks& marks);

}  // namespace adata::loom
