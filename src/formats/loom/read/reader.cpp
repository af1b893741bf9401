#include "adata/views.hpp"
#include "core/text.hpp"
#include "formats/loom/loom.hpp"
#include "formats/loom/read/graph_reader.hpp"
#include "formats/loom/read/matrix_reader.hpp"
#include "store/hdf5/hdf5.hpp"

namespace adata {
namespace loom {
namespace {

/// Removes `name` from a reduction if it is a matrix with `length` on an axis, and puts that first.
ArrayPtr take_aligned(Mapping& reduction, const char* name, Index length, std::size_t usual_axis) {
  const auto* found = find_as<ArrayPtr>(reduction, name);
  if (found == nullptr || (*found)->rank() != 2) return nullptr;
  const ArrayPtr array = *found;
  for (const std::size_t axis : {usual_axis, 1 - usual_axis}) {
    if (array->shape()[axis] != length) continue;
    reduction.take(name);
    return axis == 0 ? array : transposed(array);
  }
  return nullptr;
}

/// Seurat's reductions, which some converters add beside the loom's own groups.
void read_reductions(const NodePtr& group, Dataset& dataset, Leftovers& leftovers) {
  leftovers.for_each_member(group, [&](const std::string& name, const NodePtr& node) {
    Element content = leftovers.read_tree(node);
    auto* parts = content.as<Mapping>();
    const auto lift = [&](const char* part, const ArrayPtr& array, const char* slot_name,
                          Mapping& slot, const std::string& wanted) {
      if (!array) return;
      const std::string key = slot.free_name(wanted);
      slot.set(key, array);
      leftovers.summary().renamed(join_path(node->path(), part), join_path(slot_name, key),
                                  "scanpy looks for it there");
    };
    if (parts != nullptr) {
      lift("embeddings", take_aligned(*parts, "embeddings", dataset.obs.length(), 0), "obsm",
           dataset.obsm, "X_" + name);
      lift("loadings", take_aligned(*parts, "loadings", dataset.var.length(), 1), "varm",
           dataset.varm, name + "_loadings");
    }
    if (parts == nullptr || !parts->empty()) leftovers.keep(node->path(), std::move(content));
  });
}

/// By the title of the attribute that it came from, or failing that by its values.
GeneNames kind_of_index(const Table& genes) {
  if (const auto kind = names::kind_of_usual_title(genes.index_name)) return *kind;
  return names::are_mostly_gene_ids(genes.index) ? GeneNames::Ids : GeneNames::Symbols;
}

/// Spec 2 has them as HDF5 attributes of the root, and spec 3 as datasets; writers mix the two.
Mapping read_globals(const Node& root, Leftovers& leftovers) {
  Mapping globals = leftovers.read_attributes(root);
  leftovers.for_each_member(root.child("attrs"), [&](const std::string& name, const NodePtr& node) {
    globals.set(name, leftovers.read_tree(node));
  });
  return globals;
}

}  // namespace
}  // namespace loom

bool is_loom(const Path& path, Task& task) {
  if (!is_hdf5(path)) return false;
  const NodePtr root = open_hdf5(path, task);
  const NodePtr matrix = root->child("matrix");
  // A matrix alone could be anything, so then the name decides.
  return matrix && !matrix->is_group() &&
         (root->child("row_attrs") || root->child("col_attrs") ||
          lower_case(path.extension().string()) == ".loom");
}

Dataset read_loom(const Path& path, const ReadOptions& options, Task& task) {
  using namespace loom;  // NOLINT(google-build-using-namespace)
  const NodePtr root = open_hdf5(path, task);
  Leftovers leftovers(options, task);
  Dataset dataset{.source = {.format = "loom", .file = path.string()}};

  const Shape shape = read_matrices(*root, options, dataset, leftovers, task);
  AxisAttributes cells = read_axis(*root, kCells, shape[0], cell_naming(options), leftovers);
  AxisAttributes genes = read_axis(*root, kGenes, shape[1], gene_naming(options), leftovers);
  if (options.gene_names && kind_of_index(genes.table) != options.gene_names) {
    task.summary().warn(Code::Names, "row_attrs",
                        "has no usual attribute of the kind that [[var_names]] asks for");
  }
  dataset.obs = std::move(cells.table);
  dataset.obsm = std::move(cells.arrays);
  dataset.var = std::move(genes.table);
  dataset.varm = std::move(genes.arrays);
  dataset.obsp = read_graphs(*root, kCells, shape[0], options, leftovers, task);
  dataset.varp = read_graphs(*root, kGenes, shape[1], options, leftovers, task);

  leftovers.for_each_member(root, [&](const std::string& name, const NodePtr& member) {
    if (name == "reductions") {
      read_reductions(member, dataset, leftovers);
    } else if (!is_standard_member(name)) {
      leftovers.keep(member);
    }
  });
  leftovers.kept().set("attrs", read_globals(*root, leftovers));
  dataset.uns.set("loom", std::move(leftovers.kept()));
  return dataset;
}

}  // namespace adata
