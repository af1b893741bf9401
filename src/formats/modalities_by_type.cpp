#include <algorithm>
#include <numeric>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "formats/modalities.hpp"
#include "model/columns.hpp"

// Dividing one matrix into modalities by the types of its features.
namespace adata {
namespace {

constexpr const char* kFeatureTypes = "feature_types";
using FeatureGroups = Named<std::vector<std::int32_t>>;

/// As muon names them.
std::string modality_for_type(const std::string& type) {
  if (type == "Gene Expression") return "rna";
  if (type == "Peaks") return "atac";
  if (type == "Antibody Capture") return "prot";
  return replace_all(lower_case(type), ' ', '_');
}

/// The positions of each modality's features, in the order in which the types first occur.
FeatureGroups features_by_modality(const Table& var) {
  FeatureGroups groups;
  const Element* column = var.columns.find(kFeatureTypes);
  if (column == nullptr) return groups;
  std::int32_t position = 0;
  for (const std::string& type : read_texts(*column)) {
    const std::string name = modality_for_type(type);
    std::vector<std::int32_t>* group = groups.find(name);
    (group != nullptr ? *group : groups.set(name, {})).push_back(position++);
  }
  return groups;
}

Dataset with_features(Dataset dataset, const Selection& features, Task& task) {
  const auto cut = [&](const std::string& path, Element element, const std::vector<Axis>& axes) {
    try {
      for (const Axis axis : axes) element = selected(element, axis, features, task);
      return element;
    } catch (const Unsupported& reason) {
      throw Error(Code::WrongType, {{}, path}, reason.problem(),
                  "Pass [[mod]] a name, to write all features as one modality");
    }
  };
  return with_aligned(std::move(dataset), Axis::Columns, cut);
}

/// A feature of raw goes to the modality of its type. If there is none, it goes to the first.
void deal_raw(const Raw& raw, Dataset& whole, Task& task) {
  std::vector<std::size_t> owners(raw.var.length(), 0);
  Index placed = 0;
  const FeatureGroups groups = features_by_modality(raw.var);
  for (std::size_t i = 0; i < whole.modalities.size(); ++i) {
    const std::vector<std::int32_t>* group = groups.find(whole.modalities[i].name);
    if (group == nullptr) continue;
    for (const std::int32_t feature : *group) owners[feature] = i;
    placed += std::ssize(*group);
  }
  if (placed < raw.var.length() && whole.modalities.size() > 1)
    task.summary().info(Code::Interpreted, "raw",
                        whole.modalities.front().name + " gets its " +
                            counted(raw.var.length() - placed, "feature") +
                            " of no modality's type");
  for (std::size_t i = 0; i < whole.modalities.size(); ++i) {
    std::vector<std::uint8_t> keep(owners.size());
    std::ranges::transform(owners, keep.begin(), [&](std::size_t owner) { return owner == i; });
    const Selection features = Selection::of_flags(keep);
    if (features.size() == 0 && i > 0) continue;
    Dataset cut = with_features({.x = raw.x, .var = raw.var, .varm = raw.varm}, features, task);
    whole.modalities[i].data.raw = Raw{std::move(cut.x), std::move(cut.var), std::move(cut.varm)};
  }
}

}  // namespace

Dataset in_modalities(Dataset dataset, const std::string& name, Task& task) {
  const Index genes = dataset.var.length();
  FeatureGroups groups = name.empty() ? features_by_modality(dataset.var) : FeatureGroups();
  if (const auto* untyped = groups.find(""))
    throw Error(Code::Missing, {{}, join_path("var", kFeatureTypes)},
                "has no type for " + counted(std::ssize(*untyped), "feature"),
                "Fill them in, or pass [[mod]] a name to write all features as one modality");
  if (groups.empty()) {
    std::vector<std::int32_t>& all =
        groups.set(name.empty() ? "rna" : name, std::vector<std::int32_t>(genes));
    std::iota(all.begin(), all.end(), 0);
  }

  Dataset measured{
      .x = std::exchange(dataset.x, {}),
      .obs = {dataset.obs.index_name, dataset.obs.index, {}, {}, dataset.obs.index_type},
      .var = dataset.var,
      .layers = std::exchange(dataset.layers, {}),
      .varm = std::exchange(dataset.varm, {})};
  // A graph of features may have edges between modalities, so with several it stays global.
  if (groups.size() == 1) measured.varp = std::exchange(dataset.varp, {});
  dataset.var.columns = {};
  dataset.var.unlisted = {};

  const Index cells = dataset.obs.length();
  const ArrayPtr every_cell = map_of(Selection::of_range({0, cells}, cells));
  // The global var lists one modality after another.
  std::vector<std::int32_t> order;
  for (const auto& [modality, features] : groups) {
    const Range stretch{std::ssize(order), std::ssize(order) + std::ssize(features)};
    dataset.modalities.push_back({modality, with_features(measured, {features, genes}, task),
                                  every_cell, map_of(Selection::of_range(stretch, genes))});
    order.insert(order.end(), features.begin(), features.end());
  }
  if (const std::optional<Raw> raw = std::exchange(dataset.raw, {})) deal_raw(*raw, dataset, task);
  dataset.shared_axes = SharedAxes::Cells;
  return with_features(std::move(dataset), {std::move(order), genes}, task);
}

}  // namespace adata
