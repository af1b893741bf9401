#pragma once

#include "adata/dataset.hpp"
#include "formats/loom/scope/metadata.hpp"

// Regulon tables and their thresholds, which are matched by name and so must be renamed together.
namespace adata::scope {

bool is_regulon_table(const std::string& name, const Element& element);

/// Replaces `/` in regulon names, records the originals, and adds `regulon_thresholds` to `record`,
/// the future uns["scope"]. Returns the number of regulons.
Index import_regulons(Dataset& dataset, const Json& metadata, Mapping& record, Summary& summary);

/// Gives the regulons their original names, less spaces, and sets MetaData's thresholds from the
/// table.
void export_regulons(Dataset& dataset, const Mapping& record, Json& metadata, Summary& summary);

}  // namespace adata::scope
