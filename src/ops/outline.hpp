#pragma once

#include <optional>
#include <string>
#include <vector>

#include "adata/dataset.hpp"

namespace adata {

/// What can be said of an element, or of a stored group or array, without reading its values.
struct Outline {
  std::string name;
  std::string kind;
  std::string dtype;
  std::optional<Shape> shape;
  /// Further facts, such as the number of entries or the chunk shape.
  std::string detail;
  std::vector<Outline> members;
};

/// The Dataset as AnnData's slots, or the element at `path`. A wrong path lists what is there.
Outline outline_dataset(const Dataset& dataset, const std::string& path);

/// The groups and arrays of any HDF5 file or Zarr store, from `path` down to `depth` levels.
Outline outline_store(const Path& file, const std::string& path, unsigned depth, Task& task);

Error no_such_member(const std::string& parent, const std::string& name,
                     const std::vector<std::string>& names);

}  // namespace adata
