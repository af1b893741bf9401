#pragma once

#include "formats/format.hpp"
#include "store/node.hpp"

// Looms for the SCope viewer: a mapping on top of the plain reader and writer.
namespace adata::scope {

/// If a loom that was read is SCope's, gives its embeddings, clusterings and MetaData their
/// meaning.
void interpret(Dataset& dataset, const ReadOptions& options, Task& task);

PlannedWrite plan_for_viewer(const Dataset& dataset, const WriteOptions& options, Task& task);

/// For a plain loom, where SCope's tables as bare arrays would mean nothing to other tools, and
/// mislead SCope.
void leave_out_scope_tables(Dataset& dataset, Summary& summary);

/// Checks a loom against what the SCope 1.8 server needs. Whatever hides the loom, or breaks the
/// server's listing of all looms, is an error; whatever fails one view is a warning.
void check_for_viewer(const Node& root, Summary& summary);

/// Sets aside what a SCope loom says twice: `ClusterID`, the records that its reader derives, and
/// those parts of MetaData that only one side has and that merely list its columns and embeddings.
/// The rest of MetaData is put in one spelling, with each list keyed by name, to be compared as
/// JSON.
void pair_records(Pairing& pairing);

}  // namespace adata::scope
