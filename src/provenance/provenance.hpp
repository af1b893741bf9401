#pragma once

#include <string>
#include <vector>

#include "ops/save.hpp"

namespace adata::schema {

/// One command's work on a file.
struct Step {
  /// For a stage, its `step` in the registry.
  std::string name;
  /// Every setting: scalars, arrays and mappings of them.
  Mapping params;
  std::vector<Path> inputs;
  std::vector<Path> config_files;
  std::vector<std::string> argv;
  /// A stage starts provenance. Any other command only extends what is there.
  bool is_stage = true;
};

/// Saves a Dataset with this step added to the history in uns["smftools"] and a fresh snapshot, and
/// writes the `.schema.yaml` sidecar. Without provenance to start or extend, it only saves.
void save_with_provenance(Dataset dataset, const Step& step, const Output& output, Task& task);

/// "x.schema.yaml" for x.h5ad, x.h5ad.gz, x.zarr or x.zarr.zip. Beside another of those, and unless
/// that sidecar is already its own, the output keeps its whole name: "x.zarr.schema.yaml".
Path sidecar_path(const Path& output);

}  // namespace adata::schema
