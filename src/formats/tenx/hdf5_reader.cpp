#include <fmt/core.h>

#include <algorithm>

#include "adata/formats/anndata/stored_sparse.hpp"
#include "adata/formats/tenx/features.hpp"
#include "adata/formats/tenx/tenx.hpp"
#include "adata/model/array_views.hpp"
#include "adata/model/compare.hpp"
#include "adata/model/sparse_views.hpp"
#include "adata/model/stacked.hpp"
#include "adata/store/hdf5/hdf5.hpp"

namespace adata {
namespace tenx {
namespace {

bool is_count_group(const NodePtr& node) {
  return node && node->is_group() && node->child("barcodes") && node->child("indptr");
}

/// /matrix alone, or else each genome's.
std::vector<NodePtr> count_groups(const Node& root) {
  if (const NodePtr matrix = root.child("matrix"); is_count_group(matrix)) return {matrix};
  std::vector<NodePtr> groups;
  for (const std::string& name : root.child_names()) {
    if (const NodePtr group = root.child(name); is_count_group(group)) groups.push_back(group);
  }
  return groups;
}

/// A value for each position, or one for all of them; null if it is neither.
ArrayPtr as_column(const Node& node, Index length) {
  if (node.is_group() || node.content().kind != Stored::Kind::Simple) return nullptr;
  ArrayPtr array = node.array();
  if (array->shape() == Shape{length}) return array;
  return array->rank() == 0 ? filled(array->read_all(), {length}) : nullptr;
}

ArrayPtr required_names(const Node& group, const char* name, Index length) {
  const NodePtr node = group.require(name);
  const ArrayPtr names = as_column(*node, length);
  if (!names)
    throw damaged(fmt::format("is no list of {}, as the matrix needs", counted(length, "name")),
                  node->origin());
  return to_text(names);
}

/// Stored as CSC of features x cells, which is CSR of cells x features.
SparsePtr counts_in(const Node& group, Report& report) {
  const Shape shape = anndata::sparse_shape(group.require("shape")->array());
  return anndata::decode_sparse(group, {shape[1], shape[0]}, Axis::Rows, report);
}

/// Each lists the positions of its features.
void add_target_sets(const Node& sets, Index features, Mapping& columns, Report& report) {
  for (const std::string& name : sets.child_names()) {
    const NodePtr node = sets.require(name);
    const ArrayPtr listed = node->is_group() ? nullptr : node->array();
    std::vector<std::uint8_t> flags(features);
    bool sound = listed && is_integer(listed->dtype()) && volume(listed->shape()) <= features;
    const Values positions = sound ? cast(listed->read_all(), DType::Int64) : Values();
    for (const std::int64_t position : positions.as<std::int64_t>()) {
      sound = sound && position >= 0 && position < features;
      if (sound) flags[position] = 1;
    }
    sound ? static_cast<void>(columns.set(columns.free_name("target_set_" + name),
                                          in_memory(Values::of(DType::Bool, flags))))
          : report.left_out(node->path(), "it is no list of this file's features");
  }
}

void add_feature_columns(const Node& group, Index features, Mapping& columns, Report& report) {
  columns.set(kIds, required_names(group, "id", features));
  if (group.child("name")) columns.set(kSymbols, required_names(group, "name", features));
  for (const std::string& name : group.child_names()) {
    if (name == "id" || name == "name" || name == "_all_tag_keys") continue;
    const NodePtr node = group.require(name);
    if (name == "target_sets" && node->is_group()) {
      add_target_sets(*node, features, columns, report);
    } else if (const ArrayPtr column = as_column(*node, features)) {
      columns.set(columns.free_name(name == "feature_type" ? kTypes : name), column);
    } else {
      report.left_out(node->path(), "it has no value for each feature");
    }
  }
}

Dataset read_count_group(const Node& group, Report& report) {
  constexpr std::array<std::string_view, 8> kStandard{
      "barcodes", "data", "features", "gene_names", "genes", "indices", "indptr", "shape"};
  const SparsePtr counts = within(group.origin(), [&] { return counts_in(group, report); });
  const Shape& shape = counts->shape();
  Dataset dataset{.x = counts, .obs = {.index = required_names(group, "barcodes", shape[0])}};
  if (const NodePtr features = group.child("features")) {
    add_feature_columns(*features, shape[1], dataset.var.columns, report);
  } else {
    dataset.var.columns = {{kIds, required_names(group, "genes", shape[1])},
                           {kSymbols, required_names(group, "gene_names", shape[1])},
                           {kGenome, filled(Values(std::vector{group.path()}), {shape[1]})}};
  }
  for (const std::string& name : group.child_names()) {
    if (std::ranges::count(kStandard, name) > 0) continue;
    const NodePtr node = group.require(name);
    if (const ArrayPtr column = as_column(*node, shape[0]); column && node->array()->rank() == 1) {
      dataset.obs.columns.set(name, column);
    } else {
      report.left_out(node->path(), "it has no value for each barcode");
    }
  }
  return dataset;
}

/// Side by side, as Cell Ranger 3 has them.
Dataset join_genomes(const std::vector<Dataset>& genomes, Context& context) {
  Dataset joined = genomes.front();
  std::vector<SparsePtr> by_gene;
  Named<std::vector<ArrayPtr>> columns{{kIds, {}}, {kSymbols, {}}, {kGenome, {}}};
  for (const Dataset& genome : genomes) {
    if (!same_values(genome.obs.index, joined.obs.index, context) ||
        dtype_of(*genome.x) != dtype_of(*joined.x) || genome.var.columns.names() != columns.names())
      throw Error("its genomes have different barcodes, so they are no one matrix",
                  "Choose one with --genome");
    by_gene.push_back(reoriented(transposed(*genome.x->as<SparsePtr>()), Axis::Rows));
    for (auto& [name, parts] : columns)
      parts.push_back(*find_as<ArrayPtr>(genome.var.columns, name));
  }
  joined.x = reoriented(transposed(stacked(std::move(by_gene))), Axis::Rows);
  for (auto& [name, parts] : columns) joined.var.columns.set(name, stacked(std::move(parts)));
  return joined;
}

}  // namespace
}  // namespace tenx

bool is_tenx_hdf5(const Path& path, Context& context) {
  return is_hdf5(path) && !tenx::count_groups(*open_hdf5(path, context)).empty();
}

Dataset read_tenx_hdf5(const Path& path, const ReadOptions& options, Context& context) {
  Report& report = context.report();
  const NodePtr root = open_hdf5(path, context);
  std::vector<NodePtr> groups = tenx::count_groups(*root);
  if (groups.empty()) throw Error("has no group with barcodes and a sparse matrix", "Check --from");
  for (const std::string& name : root->child_names()) {
    if (std::ranges::count(groups, name, &Node::path) == 0)
      report.left_out(name, "it is no part of the count matrix");
  }
  if (const auto chosen = std::ranges::find(groups, options.genome, &Node::path);
      chosen != groups.end())
    groups = {*chosen};

  std::vector<Dataset> genomes;
  genomes.reserve(groups.size());
  for (const NodePtr& group : groups) genomes.push_back(tenx::read_count_group(*group, report));
  Dataset dataset = genomes.size() == 1 ? genomes.front() : tenx::join_genomes(genomes, context);
  dataset.source.format = "10x-h5";
  for (const std::string& name : root->attribute_names()) {
    // Those of PyTables, which wrote the older layout.
    const bool is_plumbing = name == "CLASS" || name == "FILTERS" ||
                             name == "PYTABLES_FORMAT_VERSION" || name == "TITLE" ||
                             name == "VERSION";
    if (const ArrayPtr value = is_plumbing ? nullptr : root->array_attribute(name))
      mapping_at(dataset.uns, "cellranger").set(name, value);
  }
  return tenx::with_features_chosen(std::move(dataset), options, context);
}

}  // namespace adata
