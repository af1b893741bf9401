#include <unordered_map>

#include "formats/names.hpp"
#include "model/columns.hpp"
#include "ops/attach/matching.hpp"

namespace adata {
namespace {

constexpr std::int32_t kSeveralGenes = -2;
using GenePositions = std::unordered_map<std::string_view, std::int32_t>;

std::vector<std::string> texts_titled(const Table& var, names::Titles titles) {
  const std::string column = names::first_complete(var, names::columns_titled(var, titles));
  return column.empty() ? std::vector<std::string>() : read_texts(*var.columns.find(column));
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
    const std::string_view base = names::before_numbering(symbol);
    if (own_symbols.contains(base) && !source_symbols.contains(symbol))
      own_symbols[base] = own_symbols[symbol] = kSeveralGenes;
  }
  return own_symbols;
}

}  // namespace

GeneNamesOf::GeneNamesOf(const Table& var)
    : ids(texts_titled(var, names::gene_titles(GeneNames::Ids))),
      symbols(texts_titled(var, names::gene_titles(GeneNames::Symbols))) {
  std::vector<std::string> index = read_texts(var.index);
  if (ids.empty()) {
    // The index has ids, unless it has the symbols: as they are, or made distinct by a number.
    ids = index;
    for (std::size_t i = 0; i < ids.size(); ++i) {
      const bool is_symbol = symbols.empty() ? !names::is_gene_id(ids[i])
                                             : names::stands_for_symbol(ids[i], symbols[i]);
      if (is_symbol) ids[i].clear();
    }
  }
  if (symbols.empty()) symbols = std::move(index);
  // An antibody is often named after its gene, whose counts are not its own.
  const std::vector<std::string> types = texts_titled(var, names::feature_type_titles());
  for (std::size_t i = 0; i < types.size(); ++i) {
    if (names::is_type_of_other_features(types[i])) ids[i] = symbols[i] = "";
  }
  for (std::string& id : ids) id.resize(names::without_version(id).size());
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
