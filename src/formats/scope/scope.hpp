#pragma once

#include "adata/dataset.hpp"
#include "formats/options.hpp"

// Looms for the SCope viewer: a mapping on top of the plain reader and writer.
namespace adata {

/// Reads a loom and, if it is SCope's, gives its embeddings, clusterings and MetaData their
/// meaning.
Dataset read_any_loom(const Path& path, const ReadOptions& options, Task& task);

/// Plans a SCope loom if `options.scope` is set, else a plain one.
Plan plan_any_loom(Dataset dataset, const WriteOptions& options, Task& task);

}  // namespace adata
