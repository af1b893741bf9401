#pragma once

#include "adata/reshape.hpp"
#include "adata/selection.hpp"

// Finding the target's cells and genes in the sources.
namespace adata {

/// For each of the target's cells, its position among the cells of all sources one after another,
/// or a gap. It notes how many matched by which rule, and throws if none does or if a barcode's
/// sample is in doubt.
Selection match_cells(const Table& obs, const std::vector<AttachSource>& sources,
                      const std::string& sample_column, Summary& summary);

/// From the weakest to the strongest.
enum class GeneRule : std::uint8_t { None, Ambiguous, Symbol, Id };

struct GeneMatch {
  /// For each of the target's genes, its position in the source, and how that was found.
  Selection positions;
  std::vector<GeneRule> rules;
};

/// The ids and symbols of a var table, from its index and its usual columns.
struct GeneNamesOf {
  explicit GeneNamesOf(const Table& var);

  /// Empty where unknown. Ids have no version.
  std::vector<std::string> ids;
  std::vector<std::string> symbols;

  bool operator==(const GeneNamesOf&) const = default;
};

/// By id, and failing that by a symbol that is just one gene's on each side.
GeneMatch match_genes(const GeneNamesOf& target, const GeneNamesOf& source);

}  // namespace adata
