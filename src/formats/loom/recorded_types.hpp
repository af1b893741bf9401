#pragma once

#include "store/node.hpp"

// A loom holds only plain numbers and text. What else an element was is recorded in HDF5 attributes
// of its dataset, which loompy and SCope do not look at, and which go when loompy replaces it.
namespace adata::loom {

/// What restores an array, categorical, nullable or records from the plain values that a loom
/// holds.
Attributes record_type_of(const Element& element);
/// The same for numbers that are stored in another dtype than this, their own.
Attributes record_dtype(DType dtype);
/// Adds that an array belongs in obsm, varm or uns in this very shape, though it could pass for a
/// column or a scalar.
void record_shape(Attributes& record);

bool has_recorded_shape(const Node& dataset);

/// Gives values the types that were recorded for them. Values that were changed since, and no
/// longer fit, stay as they are stored, with a warning.
class TypeRestorer {
 public:
  /// With `metadata_only`, no values are read, and the records are taken on trust.
  TypeRestorer(bool metadata_only, Task& task) : trusting_(metadata_only), task_(task) {}

  /// `values` is all of `dataset`, or its field of this name.
  Element restored(const Element& values, const Node& dataset, const std::string& field = {}) const;

 private:
  ArrayPtr as_dtype(const ArrayPtr& stored, DType dtype) const;
  std::optional<Element> as_categorical(const ArrayPtr& stored, const Node& dataset) const;

  bool trusting_;
  Task& task_;
};

}  // namespace adata::loom
