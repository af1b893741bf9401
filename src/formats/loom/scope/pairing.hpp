#pragma once

#include "formats/pairing.hpp"

namespace adata::scope {

/// Sets aside what a SCope loom says twice: `ClusterID`, the records that its reader derives, and
/// those parts of MetaData that only one side has and that merely list its columns and embeddings.
/// The rest of MetaData is put in one spelling, with each list keyed by name, to be compared as
/// JSON.
void pair_records(Pairing& pairing);

}  // namespace adata::scope
