#include "ops/attach/gene_matching.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/text.hpp"
#include "formats/tenx/features.hpp"
#include "model/columns.hpp"

namespace adata {
namespace {

using tenx::is_ensembl_id;

constexpr std::int32_t kSeveralGenes = -2;
using GenePositions = std::unordered_map<std::string_view, std::int32_t>;

std::vector<std::string> first_column_of(const Table& var,
                                         std::initializer_list<std::string_view> names) {
  for (const std::string_view wanted : names) {
    for (const auto& [name, column] : var.columns) {
      if (lower_case(name) == wanted && as_plain_array(column)) return read_texts(column);
    }
  }
  return {};
}

/// The name less a separator and a number at its end, or nothing if it has none.
std::string_view without_number(std::string_view name, char separator) {
  const std::size_t last = name.find_last_not_of("0123456789");
  return last != std::string_view::npos && last + 1 < name.size() && name[last] == separator
             ? name.substr(0, last)
             : "";
}

GenePositions positions_of(const std::vector<std::string>& names) {
  GenePositions positions;
  for (std::int32_t i = 0; i < std::ssize(names); ++i) {
    if (!names[i].empty() && !positions.emplace(names[i], i).second)
      positions[names[i]] = kSeveralGenes;
  }
  return positions;
}

std::int32_t position_of(const GenePositions& positions, std::string_view name) {
  const auto found = positions.find(name);
  return found != positions.end() ? found->second : Selection::kGap;
}

GenePositions positions_before_numbering(const std::vector<std::string>& symbols,
                                         const GenePositions& source_symbols) {
  GenePositions own_symbols = positions_of(symbols);
  // TBCE-1 is what scanpy makes of a second TBCE, unless the source knows it as a gene.
  for (const std::string& symbol : symbols) {
    const std::string_view base = without_number(symbol, '-');
    if (own_symbols.contains(base) && !source_symbols.contains(symbol))
      own_symbols[base] = own_symbols[symbol] = kSeveralGenes;
  }
  return own_symbols;
}

}  // namespace

GeneNamesOf::GeneNamesOf(const Table& var)
    : ids(first_column_of(var, {"gene_ids", "gene_id", "accession", "ensembl_id", "ensembl_gene_id",
                                "feature_id"})),
      symbols(first_column_of(var, {"gene_symbols", "gene_symbol", "gene", "gene_name",
                                    "gene_names", "symbol", "feature_name"})) {
  std::vector<std::string> index = read_texts(var.index);
  if (ids.empty()) {
    // The index has ids, unless it has the symbols: as they are, or made distinct by a number.
    ids = index;
    for (std::size_t i = 0; i < ids.size(); ++i) {
      const bool is_symbol =
          symbols.empty() ? !is_ensembl_id(ids[i])
                          : ids[i] == symbols[i] || without_number(ids[i], '-') == symbols[i];
      if (is_symbol) ids[i].clear();
    }
  }
  if (symbols.empty()) symbols = std::move(index);
  // An antibody is often named after its gene, whose counts are not its own.
  const std::vector<std::string> types = first_column_of(var, {"feature_types", "feature_type"});
  for (std::size_t i = 0; i < types.size(); ++i) {
    if (types[i].ends_with(" Capture") || types[i] == "Peaks" || types[i] == "Custom")
      ids[i] = symbols[i] = "";
  }
  for (std::string& id : ids) {
    if (is_ensembl_id(id) && !without_number(id, '.').empty()) id.resize(id.rfind('.'));
  }
}

GeneMatch match_genes(const GeneNamesOf& target, const GeneNamesOf& source) {
  const GenePositions source_ids = positions_of(source.ids);
  const GenePositions source_symbols = positions_of(source.symbols);
  const GenePositions own_symbols = positions_before_numbering(target.symbols, source_symbols);

  std::vector<std::int32_t> positions(target.ids.size(), Selection::kGap);
  std::vector<GeneRule> rules(target.ids.size(), GeneRule::None);
  std::vector<bool> taken(source.ids.size());
  for (std::size_t gene = 0; gene < positions.size(); ++gene) {
    // Either side may have its ids where symbols usually are.
    std::int32_t found =
        position_of(source_ids, target.ids[gene].empty() ? target.symbols[gene] : target.ids[gene]);
    if (found == Selection::kGap && target.ids[gene] != target.symbols[gene])
      found = position_of(source_symbols, target.ids[gene]);
    if (found == Selection::kGap) continue;
    rules[gene] = found == kSeveralGenes ? GeneRule::Ambiguous : GeneRule::Id;
    if (found == kSeveralGenes) continue;
    positions[gene] = found;
    taken[found] = true;
  }
  for (std::size_t gene = 0; gene < positions.size(); ++gene) {
    const std::string& symbol = target.symbols[gene];
    if (rules[gene] != GeneRule::None || symbol.empty()) continue;
    const std::int32_t found = position_of(source_symbols, symbol);
    const bool is_shared = position_of(own_symbols, symbol) == kSeveralGenes;
    if (found == Selection::kGap && !is_shared) continue;
    rules[gene] = is_shared || found == kSeveralGenes || taken[found] ? GeneRule::Ambiguous
                                                                      : GeneRule::Symbol;
    if (rules[gene] == GeneRule::Symbol) positions[gene] = found;
  }
  return {{std::move(positions), std::ssize(source.ids)}, std::move(rules)};
}

}  // namespace adata
