#pragma once

#include "adata/dataset.hpp"

namespace adata {

/// A file whose layers are attached, such as one sample's loom.
struct AttachSource {
  Dataset dataset;
  Path file;
  /// The name of its sample, if the user gave one.
  std::string key;
};

/// What becomes of cells without a match. Genes without one are flagged, unless it is Drop.
enum class Unmatched { Refuse, Keep, Drop };

struct AttachOptions {
  /// The obs column that names each cell's sample. Empty: the cells' own names do.
  std::string sample_column;
  /// Empty: every layer that all sources have.
  std::vector<std::string> layers;
  bool replace_layers = false;
  Unmatched unmatched = Unmatched::Refuse;
};

/// The name of the boolean column, in obs and in var, that says which have a match.
inline constexpr const char* kAttachedColumn = "attached";

/// Adds the sources' layers to `target` as CSR, in its order of cells and genes.
Dataset attached(Dataset target, const std::vector<AttachSource>& sources,
                 const AttachOptions& options, Task& task);

}  // namespace adata
