#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "formats/anndata/stored_sparse.hpp"
#include "formats/tenx/features.hpp"
#include "formats/tenx/further_arrays.hpp"
#include "formats/tenx/tenx.hpp"
#include "formats/tenx/writing.hpp"
#include "model/algorithms/compare.hpp"
#include "model/views/stacked.hpp"
#include "store/hdf5/hdf5.hpp"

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
SparsePtr counts_in(const Node& group, Summary& summary) {
  const Shape shape = anndata::sparse_shape(group.require("shape")->array());
  return merged(anndata::decode_sparse(group, {shape[1], shape[0]}, Axis::Rows, summary),
                group.origin(), summary);
}

/// Each target set lists the positions of its features, and becomes a boolean column.
void add_target_sets(const Node& sets, Index features, Mapping& columns, Summary& summary) {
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
    if (sound) {
      columns.set(columns.free_name("target_set_" + name),
                  in_memory(Values::of(DType::Bool, flags)));
    } else {
      summary.left_out(Code::NotRead, node->path(), "it is no list of this file's features");
    }
  }
}

void add_feature_columns(const Node& group, Index features, Mapping& columns, Summary& summary) {
  if (group.child("id") || !group.child("name"))
    columns.set(kIds, required_names(group, "id", features));
  if (group.child("name")) columns.set(kSymbols, required_names(group, "name", features));
  for (const std::string& name : group.child_names()) {
    if (name == "id" || name == "name" || name == "_all_tag_keys") continue;
    const NodePtr node = group.require(name);
    if (name == "target_sets" && node->is_group()) {
      add_target_sets(*node, features, columns, summary);
    } else if (const ArrayPtr column = as_column(*node, features)) {
      columns.set(columns.free_name(name == "feature_type" ? kTypes : name), column);
    } else {
      summary.left_out(Code::NotRead, node->path(), "it has no value for each feature");
    }
  }
}

/// Reads the counts, barcodes and features, and leaves the group's further members.
Dataset read_count_group(const Node& group, Summary& summary) {
  const SparsePtr counts = within(group.origin(), [&] { return counts_in(group, summary); });
  const Shape& shape = counts->shape();
  Dataset dataset{.x = counts, .obs = {.index = required_names(group, "barcodes", shape[0])}};
  Mapping& columns = dataset.var.columns;
  if (const NodePtr features = group.child("features")) {
    add_feature_columns(*features, shape[1], columns, summary);
    return dataset;
  }
  if (group.child("genes")) columns.set(kIds, required_names(group, "genes", shape[1]));
  columns.set(kSymbols, required_names(group, "gene_names", shape[1]));
  // CellBender's name for its group is no genome.
  if (group.path() != "background_removed")
    columns.set(kGenome, filled(Values(std::vector{group.path()}), {shape[1]}));
  return dataset;
}

/// The paths of what `read_count_group` does not read.
std::vector<std::string> further_members(const Node& group) {
  std::set<std::string> standard{"barcodes", "data", "features", "indices", "indptr", "shape"};
  if (!group.child("features")) standard.insert({"genes", "gene_names"});
  std::vector<std::string> paths;
  for (const std::string& name : group.child_names()) {
    if (!standard.contains(name)) paths.push_back(join_path(group.path(), name));
  }
  return paths;
}

/// Cell Ranger 3 and later have the first pair of names, and older versions the second.
bool is_molecule_table(const Node& root) {
  const std::vector<std::string> names = root.child_names();
  const auto has = [&](const char* name) { return std::ranges::count(names, name) > 0; };
  return root.text_attribute("filetype") == "molecule" ||
         (has("barcode_idx") && has("feature_idx")) || (has("barcode") && has("umi"));
}

void add_root_attributes(const Node& root, Mapping& uns, Summary& summary) {
  for (const std::string& name : root.attribute_names()) {
    // Those of PyTables, which wrote the older layout.
    if (name == "CLASS" || name == "FILTERS" || name == "PYTABLES_FORMAT_VERSION" ||
        name == "TITLE" || name == "VERSION")
      continue;
    if (const ArrayPtr value = root.array_attribute(name)) {
      mapping_at(uns, "cellranger").set(name, value);
    } else {
      summary.left_out(Code::Unsupported, name, "this attribute is no plain value or array");
    }
  }
}

/// Side by side, as Cell Ranger 3 has them.
Dataset join_genomes(const std::vector<Dataset>& genomes, Task& task) {
  Dataset joined = genomes.front();
  std::vector<SparsePtr> by_gene;
  Named<std::vector<ArrayPtr>> columns{{kIds, {}}, {kSymbols, {}}, {kGenome, {}}};
  for (const Dataset& genome : genomes) {
    if (!same_values(genome.obs.index, joined.obs.index, task) ||
        dtype_of(*genome.x) != dtype_of(*joined.x) || genome.var.columns.names() != columns.names())
      throw Error(Code::Mismatch, "its genomes have different barcodes, so they are no one matrix",
                  "Choose one with [[genome]]");
    by_gene.push_back(reoriented(transposed(*genome.x->as<SparsePtr>()), Axis::Rows));
    for (auto& [name, parts] : columns)
      parts.push_back(*find_as<ArrayPtr>(genome.var.columns, name));
  }
  joined.x = reoriented(transposed(stacked(std::move(by_gene))), Axis::Rows);
  for (auto& [name, parts] : columns) joined.var.columns.set(name, stacked(std::move(parts)));
  return joined;
}

/// Either layout: /matrix, or a group for each genome. A molecule_info.h5 is recognised too, so
/// that reading it can say what it is.
bool is_tenx_hdf5(const Path& path, Task& task) {
  if (!is_hdf5(path)) return false;
  const NodePtr root = open_hdf5(path, task);
  return !count_groups(*root).empty() || is_molecule_table(*root);
}

Dataset read_tenx_hdf5(const Path& path, const ReadOptions& options, Task& task) {
  Summary& summary = task.summary();
  const NodePtr root = open_hdf5(path, task);
  std::vector<NodePtr> groups = count_groups(*root);
  if (groups.empty() && is_molecule_table(*root)) {
    throw Error(
        Code::WrongFormat,
        "is Cell Ranger's molecule_info, a table with a row for each molecule, and no count matrix",
        "Give filtered_feature_bc_matrix.h5 or raw_feature_bc_matrix.h5 from the same run");
  }
  if (groups.empty())
    throw Error(Code::WrongFormat, "has no group with barcodes and a sparse matrix",
                "Check [[from]]");
  std::vector<std::string> further = root->child_names();
  for (const NodePtr& group : groups) std::erase(further, group->path());
  if (const auto chosen = std::ranges::find(groups, options.tenx.genome, &Node::path);
      chosen != groups.end()) {
    for (const NodePtr& group : groups) {
      if (group != *chosen)
        summary.left_out(Code::Excluded, group->path(), "[[genome]] chose another");
    }
    groups = {*chosen};
  }

  std::vector<Dataset> genomes;
  for (const NodePtr& group : groups) {
    genomes.push_back(read_count_group(*group, summary));
    for (const std::string& member : further_members(*group)) further.push_back(member);
  }
  Dataset dataset = genomes.size() == 1 ? genomes.front() : join_genomes(genomes, task);
  dataset.source.format = "10x-h5";
  add_further_arrays(*root, further, dataset, task);
  add_root_attributes(*root, dataset.uns, summary);
  return with_features_chosen(std::move(dataset), options, task);
}

}  // namespace
}  // namespace tenx

constexpr Format kTenxHdf5{
    .name = "10x-h5",
    .extension = ".h5",
    .noun = "a 10x file",
    .recognise = tenx::is_tenx_hdf5,
    .read = tenx::read_tenx_hdf5,
    .plan = tenx::plan_hdf5,
    .holds_only_x = true,
    .reading_options = tenx::kOptions,
    .writing_options = tenx::kWritingOptions,
    .settle_options = tenx::settle_writing,
    .writes_raw_as_x = tenx::writes_raw,
};

}  // namespace adata
