#pragma once

#include "adata/selection.hpp"

namespace adata {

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
