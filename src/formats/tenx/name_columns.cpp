#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "formats/names.hpp"
#include "formats/tenx/features.hpp"
#include "formats/tenx/name_table.hpp"
#include "formats/typed_column.hpp"
#include "model/columns.hpp"

namespace adata::tenx {
namespace {

/// Those whose texts have not been taken.
void add_further_columns(const NameColumns& columns, Mapping& table) {
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const auto& [title, first_value, texts, decimal_commas] = columns[i];
    if (!texts) continue;
    const std::string name = title.empty()                  ? fmt::format("column_{}", i + 1)
                             : lower_case(title) == kGenome ? kGenome
                                                            : title;
    table.set(table.free_name(name), typed_column(texts, decimal_commas));
  }
}

/// What a column's title or its first value says that it is; else null.
const char* evident_role(const NameTable::Column& column) {
  const std::string& title = column.title;
  const std::string& value = column.first_value;
  if (names::holds_feature_types(title, value)) return kTypes;
  if (const auto kind = names::kind_of_any_title(title))
    return *kind == GeneNames::Ids ? kIds : kSymbols;
  return names::is_gene_id(value) ? kIds : nullptr;
}

/// R's V1, V2 and pandas' 0, 1 say nothing.
bool has_titles(const NameColumns& columns) {
  return std::ranges::any_of(columns, [](const auto& column) {
    return column.title.size() > 2 || evident_role({column.title}) != nullptr;
  });
}

/// Columns whose role is not evident have Cell Ranger's order, but only the first if they have
/// titles.
Mapping gene_columns(NameColumns columns) {
  constexpr std::size_t kColumnsOfMultiome = 6;
  const bool titled = has_titles(columns);
  std::vector<const char*> roles{kIds, kSymbols, kTypes};
  if (columns.size() == kColumnsOfMultiome && !titled)
    roles.insert(roles.end(), {"chromosome", "start", "end"});
  Mapping known;
  for (const char* role : roles) {
    const auto found = std::ranges::find_if(
        columns, [&](const auto& column) { return column.texts && evident_role(column) == role; });
    if (found != columns.end()) known.set(role, std::exchange(found->texts, nullptr));
  }
  Mapping var;
  const auto candidates = std::span(columns).first(titled ? 1 : columns.size());
  for (const char* role : roles) {
    const auto free = std::ranges::find_if(
        candidates, [](const auto& column) { return column.texts != nullptr; });
    if (const Element* evident = known.find(role)) var.set(role, *evident);
    if (!var.contains(role) && free != candidates.end())
      var.set(role, std::exchange(free->texts, nullptr));
  }
  if (!var.contains(kIds) && !var.contains(kSymbols))
    throw Error(Code::Missing, "has no column of ids or symbols", "Put one first");
  add_further_columns(columns, var);
  if (columns.size() == kColumnsOfMultiome && !titled) {
    for (const char* name : {"start", "end"})
      var.set(name, typed_column(*find_as<ArrayPtr>(var, name)));
  }
  return var;
}

bool holds_position(const NameTable::Column& column) {
  return !column.first_value.empty() &&
         column.first_value.find_first_not_of("0123456789.eE+") == std::string::npos &&
         parse_decimal(column.first_value);
}

/// R writes 100000 as 1e+05.
ArrayPtr as_positions(const ArrayPtr& texts) {
  std::vector<std::int64_t> positions;
  positions.reserve(texts->length());
  for_each_block(*texts, [&](Range, const Values& cells) {
    for (const std::string& text : cells.strings()) {
      const double position = parse_decimal(text).value_or(-1);
      if (position < 0 || position >= 0x1p53 || position != std::floor(position))
        throw Error(Code::BadValue, fmt::format("has '{}' for a start or an end", printable(text)),
                    "Write the positions as whole numbers");
      positions.push_back(static_cast<std::int64_t>(position));
    }
  });
  return in_memory(Values::of(DType::Int64, positions));
}

/// Whether they begin with a chromosome, a start and an end.
bool are_intervals(const NameColumns& columns) {
  if (columns.size() < 3 || !holds_position(columns[1]) || !holds_position(columns[2]))
    return false;
  if (!has_titles(columns)) return !names::is_gene_id(columns[0].first_value);
  const std::string title = lower_case(columns[0].title);
  return title.find("chr") != std::string::npos || title.starts_with("seq") || title == "contig";
}

/// Of a BED file, or of STAR's SJ.out.tab.
Mapping interval_columns(NameColumns columns) {
  static const std::vector<const char*> kOfPeaks{"name", "score", "strand"};
  static const std::vector<const char*> kOfJunctions{
      "strand", "intron_motif", "annotated", "unique_reads", "multimapping_reads", "max_overhang"};
  const auto further = std::span(columns).subspan(3);
  const auto& titles =
      further.size() == kOfJunctions.size() && std::ranges::all_of(further, holds_position)
          ? kOfJunctions
          : kOfPeaks;
  const bool titled = has_titles(columns);
  for (std::size_t i = 0; !titled && i < further.size(); ++i)
    further[i].title = i < titles.size() ? titles[i] : "";

  const ArrayPtr chromosome = std::exchange(columns[0].texts, nullptr);
  const ArrayPtr start = as_positions(std::exchange(columns[1].texts, nullptr));
  const ArrayPtr end = as_positions(std::exchange(columns[2].texts, nullptr));
  Mapping var{
      {kIds, joined_texts(joined_texts(chromosome, ":", to_text(start)), "-", to_text(end))},
      {"chromosome", categorical_of(read_texts(chromosome))},
      {"start", start},
      {"end", end}};
  add_further_columns(columns, var);
  return var;
}

}  // namespace

Table cell_table(NameColumns columns) {
  Table obs{.index = std::exchange(columns.front().texts, nullptr)};
  add_further_columns(columns, obs.columns);
  return obs;
}

Mapping feature_columns(NameColumns columns, bool is_bed) {
  return (is_bed && columns.size() >= 3) || are_intervals(columns)
             ? interval_columns(std::move(columns))
             : gene_columns(std::move(columns));
}

ArrayPtr joined_texts(const ArrayPtr& first, const std::string& separator, const ArrayPtr& second) {
  return mapped(first, second, DType::String, [separator](Values texts, const Values& endings) {
    for (Index i = 0; i < texts.size(); ++i) texts.strings()[i] += separator + endings.strings()[i];
    return texts;
  });
}

}  // namespace adata::tenx
