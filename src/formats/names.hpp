#pragma once

#include <span>
#include <unordered_map>

#include "adata/element.hpp"
#include "adata/options.hpp"
#include "adata/selection.hpp"

// What is known of the names of cells and genes, in any format: which columns hold them, which of
// those are ids and which symbols, and what an id looks like.
namespace adata::names {

using Titles = std::span<const std::string_view>;

/// The usual titles of columns, from the most trusted to the least.
Titles cell_titles();
Titles gene_titles(GeneNames kind);
Titles feature_type_titles();

/// The titles of the column that should become the index of the genes, the best first.
std::vector<std::string_view> gene_index_titles(std::optional<GeneNames> wanted);

/// The columns that have one of `titles`, in that order. Those in another letter case come last.
std::vector<std::string> columns_titled(const Table& table, Titles titles);

/// The first of these columns that leaves no name empty, else the first. Empty if there is none.
std::string first_complete(const Table& table, const std::vector<std::string>& columns);

/// The column whose title says that it holds the genes' ids, or their symbols. Empty if none does.
std::string gene_column(const Table& var, GeneNames kind);

/// Whether this is one of `cell_titles`, in any letter case.
bool is_cell_title(std::string_view title);

/// What a usual title says of its column, in any letter case. A plain "gene" says nothing: people
/// give that title to ids as well.
std::optional<GeneNames> kind_of_usual_title(std::string_view title);

/// The same for a table that is known to list genes, where any title such as "ID" or "Name" tells.
std::optional<GeneNames> kind_of_any_title(std::string_view title);

/// An Ensembl id: ENS, letters for the species and the kind, and a long number, unlike the symbol
/// ENSA.
bool is_gene_id(std::string_view name);

/// Whether more than half are. Lists of symbols have some ids too, for genes without a name.
bool are_mostly_gene_ids(const ArrayPtr& names);

/// An id without its version, such as ".5". Any other name is returned whole.
std::string_view without_version(std::string_view id);

/// TBCE for TBCE-1, as anndata numbers a repeated name. Empty if it has no such number.
std::string_view before_numbering(std::string_view name);

/// Whether `name` is this symbol, as it is or numbered.
bool stands_for_symbol(std::string_view name, std::string_view symbol);

/// Whether this is one of Cell Ranger's types for features that are no genes, such as antibodies.
bool is_type_of_other_features(std::string_view type);

/// Whether a column of a table of features holds their types, by its title or one of its values.
bool holds_feature_types(std::string_view title, std::string_view value);

/// Whether two columns are equal as text. False if either is no column.
bool same_as_text(const Element& first, const Element& second, Task& task);

/// Finds cells or genes by name.
class Positions {
 public:
  explicit Positions(const ArrayPtr& names);

  /// Selection::kGap if the name is absent, or is repeated and so names no one position.
  std::int32_t operator()(const std::string& name) const;

 private:
  std::unordered_map<std::string, std::int32_t> positions_;
};

}  // namespace adata::names
