#pragma once

#include "adata/dataset.hpp"
#include "adata/options.hpp"

// Which of a Dataset's matrices becomes a loom's /matrix, and with it, which genes the loom has.
namespace adata::loom {

struct MainMatrix {
  Element values;
  /// Its path in AnnData.
  std::string source;
};

/// Whether `options.loom.layer` means the Dataset's raw. A layer of the same name comes first.
bool raw_is_main(const Dataset& dataset, const WriteOptions& options);

/// Each matrix other than X that could be the main one, under the value of `layer` that chooses it.
Mapping other_matrices(const Dataset& dataset);

/// Refuses a matrix that does not exist.
MainMatrix choose_matrix(const Dataset& dataset, const WriteOptions& options, Summary& summary);

/// Whether this member of varm is a table in which zeros are right for genes that it lacks.
using TakesZeros = std::function<bool(const std::string& name, const Element&)>;

/// If raw is the main matrix, raw's var and varm replace the Dataset's. The rest of what lies along
/// the genes follows them by name if it has all of them, and is otherwise left out.
Dataset on_genes_of_main_matrix(Dataset dataset, const WriteOptions& options, Task& task,
                                const TakesZeros& takes_zeros = {});

}  // namespace adata::loom
