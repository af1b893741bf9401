#pragma once

#include <functional>
#include <optional>
#include <string>

#include "adata/sparse.hpp"
#include "core/file.hpp"
#include "store/backend.hpp"

namespace adata {

enum class Layout { Csr, Csc, Dense };
enum class GeneNames { Ids, Symbols };

struct ReadOptions {
  /// The form of X and the layers. Unset: CSR from a loom, and otherwise as stored.
  std::optional<Layout> layout;
  /// The loom matrix that becomes X: "matrix" or a layer. Empty: "spliced" if there is one.
  std::string layer;
  /// The loom attributes that name cells and genes. Empty: the first of the usual ones.
  std::string obs_names_attribute;
  std::string var_names_attribute;
  /// Which of the usual gene attributes come first. Unset: ids.
  std::optional<GeneNames> gene_names;
  /// Of 10x files: keep only this genome and these feature types, unless they are empty, and number
  /// repeated names.
  std::string genome;
  std::vector<std::string> feature_types;
  bool make_unique = false;
  /// Skip the checks that read names, graphs or matrices. The result is then only for describing.
  bool metadata_only = false;
  /// Go further, and give dataframes only the names of their columns.
  bool overview_only = false;
};

struct WriteOptions {
  Compression compression = Compression::Default;
  /// 2 or 3. Unset: the source's if that was Zarr, else 3.
  std::optional<int> zarr_version;
  /// What becomes a loom's main matrix: a layer, or else "X" or "raw". Empty: X.
  std::string layer;
  /// Whether the user chose X as it was read, so that it is written whatever it holds.
  bool x_was_chosen = false;
  /// Write a loom for the SCope viewer, with these obs columns as further clusterings, and this
  /// obsm key, unless it is empty, as the embedding shown first.
  bool scope = false;
  std::vector<std::string> clusterings;
  std::string default_embedding;
  /// Write a placeholder for something that the format needs and the Dataset lacks.
  bool force = false;
  /// A sparse matrix with more entries gets 64-bit indices. Only tests need to lower it.
  Index most_entries_for_int32 = kMaxAxisLength;
};

/// Writes a Dataset to a new path. Every name, loss and refusal was settled in making it.
using Plan = std::function<void(const Path&)>;

}  // namespace adata
