#include "formats/names.hpp"

#include <algorithm>
#include <array>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "model/algorithms/compare.hpp"
#include "model/columns.hpp"

namespace adata::names {
namespace {

constexpr auto kCellTitles =
    std::to_array<std::string_view>({"CellID", "cell_id", "obs_names", "barcode", "colnames",
                                     "cell_names", "barcodes", "cell_barcode", "bc_wells"});
constexpr auto kIdTitles = std::to_array<std::string_view>(
    {"Accession", "gene_id", "gene_ids", "ensembl_id", "ensembl_gene_id", "feature_id"});
constexpr auto kSymbolTitles = std::to_array<std::string_view>(
    {"Gene", "gene_name", "gene_symbols", "gene_names", "gene_symbol", "feature_name", "symbol"});
constexpr auto kTypeTitles = std::to_array<std::string_view>({"feature_types", "feature_type"});

constexpr std::string_view kDigits = "0123456789";

bool same_but_for_case(std::string_view a, std::string_view b) {
  return a.size() == b.size() && lower_case(a) == lower_case(b);
}

bool is_among(Titles titles, std::string_view title) {
  return std::ranges::any_of(titles, [&](auto usual) { return same_but_for_case(title, usual); });
}

/// The name less a separator and a number at its end, or nothing if it has none.
std::string_view without_number(std::string_view name, char separator) {
  const std::size_t last = name.find_last_not_of(kDigits);
  return last != std::string_view::npos && last + 1 < name.size() && name[last] == separator
             ? name.substr(0, last)
             : "";
}

template <class Test>
Index count_names(const ArrayPtr& names, Test test) {
  Index count = 0;
  for_each_block(*to_text(names), [&](Range, const Values& block) {
    count += std::ranges::count_if(block.strings(), test);
  });
  return count;
}

}  // namespace

Titles cell_titles() { return kCellTitles; }
Titles gene_titles(GeneNames kind) {
  return kind == GeneNames::Ids ? Titles(kIdTitles) : kSymbolTitles;
}
Titles feature_type_titles() { return kTypeTitles; }

std::vector<std::string_view> gene_index_titles(std::optional<GeneNames> wanted) {
  // Where other programs put an index. Beside one of these, `gene_ids` was only a column.
  std::vector<std::string_view> titles{"Accession",   "gene_id",    "Gene", "var_names",
                                       "target_name", "gene_names", "Name", "rownames"};
  titles.insert(titles.end(), kIdTitles.begin(), kIdTitles.end());
  titles.insert(titles.end(), kSymbolTitles.begin(), kSymbolTitles.end());
  if (wanted == GeneNames::Symbols) {
    std::stable_partition(titles.begin(), titles.end(), [](std::string_view title) {
      return kind_of_usual_title(title) != GeneNames::Ids;
    });
  }
  return titles;
}

std::vector<std::string> columns_titled(const Table& table, Titles titles) {
  std::vector<std::string> exact;
  std::vector<std::string> others;
  for (const std::string_view title : titles) {
    for (const auto& [name, column] : table.columns) {
      if (same_but_for_case(name, title) && as_plain_array(column))
        (name == title ? exact : others).push_back(name);
    }
  }
  exact.insert(exact.end(), others.begin(), others.end());
  return exact;
}

std::string first_complete(const Table& table, const std::vector<std::string>& columns) {
  if (columns.size() < 2) return columns.empty() ? "" : columns.front();
  const auto found = std::ranges::find_if(columns, [&](const std::string& name) {
    return count_names(as_plain_array(*table.columns.find(name)), &std::string::empty) == 0;
  });
  return found != columns.end() ? *found : columns.front();
}

std::string gene_column(const Table& var, GeneNames kind) {
  std::vector<std::string> columns = columns_titled(var, gene_titles(kind));
  std::erase_if(columns, [](const std::string& title) { return !kind_of_usual_title(title); });
  return first_complete(var, columns);
}

bool is_cell_title(std::string_view title) { return is_among(kCellTitles, title); }

std::optional<GeneNames> kind_of_usual_title(std::string_view title) {
  if (is_among(kIdTitles, title)) return GeneNames::Ids;
  if (is_among(kSymbolTitles, title) && title != "gene") return GeneNames::Symbols;
  return std::nullopt;
}

std::optional<GeneNames> kind_of_any_title(std::string_view title) {
  const std::string lower = lower_case(title);
  // The chromosome, as biomaRt's chromosome_name and Bioconductor's seqnames are.
  if (lower.starts_with("chr") || lower.starts_with("seq")) return std::nullopt;
  if (lower.ends_with("id") || lower.ends_with("ids")) return GeneNames::Ids;
  if (lower.find("symbol") != std::string::npos || lower.find("name") != std::string::npos)
    return GeneNames::Symbols;
  return kind_of_usual_title(lower);
}

bool is_gene_id(std::string_view name) {
  constexpr std::size_t kShortestNumber = 10;
  const std::size_t number = name.find_first_of(kDigits);
  return name.starts_with("ENS") && number != std::string_view::npos &&
         name.size() - number >= kShortestNumber;
}

bool are_mostly_gene_ids(const ArrayPtr& names) {
  return 2 * count_names(names, is_gene_id) > names->length();
}

std::string_view without_version(std::string_view id) {
  const std::string_view bare = without_number(id, '.');
  return is_gene_id(bare) ? bare : id;
}

std::string_view before_numbering(std::string_view name) { return without_number(name, '-'); }

bool stands_for_symbol(std::string_view name, std::string_view symbol) {
  return !symbol.empty() && (name == symbol || before_numbering(name) == symbol);
}

bool is_type_of_other_features(std::string_view type) {
  return type.ends_with(" Capture") || type == "Peaks" || type == "Custom";
}

bool holds_feature_types(std::string_view title, std::string_view value) {
  const std::string lower = lower_case(title);
  return lower == "type" ||
         (lower.starts_with("feature") && lower.find("type") != std::string::npos) ||
         value == "Gene Expression" || is_type_of_other_features(value);
}

bool same_as_text(const Element& first, const Element& second, Task& task) {
  const ArrayPtr a = as_plain_array(first);
  const ArrayPtr b = as_plain_array(second);
  return a && b && same_values(to_text(a), to_text(b), task);
}

Positions::Positions(const ArrayPtr& names) {
  std::int32_t position = 0;
  for (std::string& name : read_texts(names)) {
    const auto [entry, is_first] = positions_.emplace(std::move(name), position++);
    if (!is_first) entry->second = Selection::kGap;
  }
}

std::int32_t Positions::operator()(const std::string& name) const {
  const auto found = positions_.find(name);
  return found != positions_.end() ? found->second : Selection::kGap;
}

}  // namespace adata::names
