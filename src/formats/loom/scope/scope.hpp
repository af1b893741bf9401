#pragma once

#include "formats/format.hpp"

// Looms for the SCope viewer: a mapping on top of the plain reader and writer.
namespace adata {

/// Reads a loom and, if it is SCope's, gives its embeddings, clusterings and MetaData their
/// meaning.
Dataset read_any_loom(const Path& path, const ReadOptions& options, Task& task);

/// Plans a SCope loom if `options.scope.enabled` is set, else a plain one.
PlannedWrite plan_any_loom(Dataset dataset, const WriteOptions& options, Task& task);

}  // namespace adata
