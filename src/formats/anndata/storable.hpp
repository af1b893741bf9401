#pragma once

#include "adata/dataset.hpp"
#include "adata/summary.hpp"

namespace adata::anndata {

/// What one kind of store cannot hold.
struct StoreRules {
  /// Gives the nearest name that the store can hold.
  std::string (*name_for)(const std::string&);
  /// Whether a record's fields must be single values.
  bool flat_record_fields = false;
  /// Whether names become those of files, which some systems do not tell apart by case.
  bool names_are_files = false;
  /// Whether None may always be written, since every anndata that opens this store can read it.
  bool keeps_none = false;
  /// Whether a record's type must fit HDF5's limit.
  bool limited_records = false;
};

/// Rewrites a Dataset into what the store can hold, and into what every anndata that could have
/// read its source reads. It notes each change.
void make_storable(Dataset& dataset, const StoreRules& rules, Task& task);

/// Renames the matrices in `uns/neighbors` that anndata would move to obsp though they do not fit
/// it, and a `uns/neighbors` that is a single value. anndata refuses a file with either.
void rename_unfit_graphs(Dataset& dataset, Summary& summary);

}  // namespace adata::anndata
