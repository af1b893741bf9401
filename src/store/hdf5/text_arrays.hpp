#pragma once

#include "store/chunks/chunked_items.hpp"
#include "store/hdf5/open_file.hpp"

namespace adata::hdf5 {

using TextReferences = std::vector<std::shared_ptr<const ChunkedItems>>;

/// The variable-length strings of a dataset, or of each of the text fields of its records.
std::vector<ArrayPtr> text_arrays(const std::shared_ptr<const OpenFile>& file,
                                  const TextReferences& fields, const Origin& origin);

}  // namespace adata::hdf5
