#include "adata/formats/tenx/features.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "adata/model/array_views.hpp"
#include "adata/model/columns.hpp"
#include "adata/model/selection.hpp"

namespace adata::tenx {
namespace {

/// Antibodies and the like belong to no genome, and so to every one.
void keep_only(const Table& var, const char* column, const std::vector<std::string>& wanted,
               const std::string& flag, std::vector<std::uint8_t>& keep) {
  if (wanted.empty()) return;
  const Element* values = var.columns.find(column);
  if (values == nullptr)
    throw Error({{}, "var"}, std::string("has no ") + column, "Leave out " + flag);
  const std::vector<std::string> texts = read_texts(*values);
  std::set<std::string> present(texts.begin(), texts.end());
  present.erase("");
  for (const std::string& name : wanted) {
    if (!present.contains(name))
      throw Error({{}, join_path("var", column)}, "has no " + name,
                  "Give " + flag + " one of: " + list_names({present.begin(), present.end()}));
  }
  for (std::size_t i = 0; i < texts.size(); ++i) {
    if (!texts[i].empty() && std::ranges::count(wanted, texts[i]) == 0) keep[i] = 0;
  }
}

/// As anndata's var_names_make_unique: a repeat gets the first of -1, -2, ... that is free.
ArrayPtr made_unique(const ArrayPtr& index) {
  std::vector<std::string> names = read_texts(index);
  std::set<std::string> taken(names.begin(), names.end());
  std::unordered_map<std::string, int> repeats;
  for (std::string& name : names) {
    const auto [entry, is_first] = repeats.try_emplace(name, 0);
    if (is_first) continue;
    do {
      name = entry->first + "-" + std::to_string(++entry->second);
    } while (!taken.insert(name).second);
  }
  return text_list(std::move(names));
}

}  // namespace

Dataset with_features_chosen(Dataset dataset, const ReadOptions& options, Context& context) {
  Report& report = context.report();
  const char* naming =
      options.gene_names == GeneNames::Symbols && dataset.var.columns.contains(kSymbols) ? kSymbols
                                                                                         : kIds;
  dataset.var.index = *find_as<ArrayPtr>(dataset.var.columns, naming);
  std::vector<std::uint8_t> keep(dataset.var.length(), 1);
  keep_only(dataset.var, kGenome,
            options.genome.empty() ? std::vector<std::string>() : std::vector{options.genome},
            "--genome", keep);
  keep_only(dataset.var, kTypes, options.feature_types, "--feature-type", keep);
  const Selection features = Selection::of_flags(keep);
  dataset =
      with_aligned(std::move(dataset), Axis::Columns,
                   [&](const std::string&, const Element& element, const std::vector<Axis>& axes) {
                     return selected(element, axes.front(), features, context);
                   });
  if (!features.is_everything())
    report.count("features_not_chosen", features.source_length() - features.size());

  Table& var = dataset.var;
  report.state("var_names", naming);
  for (const char* name : {kTypes, kGenome}) {
    if (Element* column = var.columns.find(name)) *column = categorical_of(read_texts(*column));
  }
  const Index repeats = options.metadata_only ? 0 : count_repeats(*var.index);
  if (repeats > 0 && options.make_unique) {
    var.index = made_unique(var.index);
    report.info("var", counted(repeats, "repeated name") + " got a number, and " + naming +
                           " has the originals");
    return dataset;
  }
  if (repeats > 0)
    report.warn("var", counted(repeats, "name") + " repeated; --make-unique numbers them");
  var.columns.take(naming);
  return dataset;
}

}  // namespace adata::tenx
