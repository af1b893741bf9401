#pragma once

#include "adata/dataset.hpp"
#include "adata/summary.hpp"

namespace adata::anndata {

/// What one kind of store cannot hold.
struct StoreRules {
  /// Gives the nearest name that it can.
  std::string (*name_for)(const std::string&);
  /// Whether a record's fields must be single values.
  bool flat_record_fields = false;
  /// Whether names become those of files, which some systems do not tell apart by case.
  bool names_are_files = false;
  /// Whether only versions of anndata that know None can open it anyway, whatever the source was.
  bool keeps_none = false;
  /// Whether a record's type must fit HDF5's limit.
  bool limited_records = false;
};

/// Rewrites a Dataset into what the store can hold, and into what every anndata that could have
/// read its source reads. It reports each change.
void make_storable(Dataset& dataset, const StoreRules& rules, Task& task);

}  // namespace adata::anndata
