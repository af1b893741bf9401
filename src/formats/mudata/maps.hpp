#pragma once

#include "adata/dataset.hpp"
#include "adata/task.hpp"

namespace adata::mudata {

/// What a file says of how one modality lies along one global axis.
struct StoredAxis {
  /// Of the map, such as obsmap/rna.
  std::string path;
  /// Null if the file has none, as R's writers may leave it out.
  ArrayPtr map;
  ArrayPtr global_names;
  ArrayPtr own_names;
  /// Where the modality begins if the global names are those of one modality after another.
  Index offset = 0;
};

/// The stored map if the names bear it out, and otherwise one made from the names. mudata saves a
/// stale map if a modality was changed without a call of `update`.
ArrayPtr sound_map(const StoredAxis& axis, Task& task);

}  // namespace adata::mudata
