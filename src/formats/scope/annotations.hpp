#pragma once

#include "adata/formats/scope/metadata.hpp"

namespace adata::scope {

/// Sets MetaData's metrics and annotations from the plain attributes of the cells. Those that it
/// listed before keep their role, their order and their colours. `columns` has the attributes as
/// obs had them.
void list_metrics_and_annotations(const Named<ArrayPtr>& attributes, const Mapping& columns,
                                  Json& metadata, Report& report);

}  // namespace adata::scope
