#include "formats/loom/read/reader.hpp"

#include <fmt/format.h>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "formats/loom/loom.hpp"
#include "formats/loom/typed_values.hpp"
#include "formats/names.hpp"
#include "model/algorithms/compare.hpp"
#include "store/hdf5/hdf5.hpp"

namespace adata::loom {
namespace {

/// A stored genes x cells matrix is made sparse first, since transposing is then free.
Element as_cells_by_genes(const ArrayPtr& stored, Layout layout) {
  if (layout == Layout::Dense) return transposed(stored);
  return transposed(sparsified(stored, layout == Layout::Csr ? Axis::Columns : Axis::Rows));
}

ArrayPtr read_matrix(const Node& dataset, Leftovers& leftovers) {
  return std::get<ArrayPtr>(
      leftovers.types().restored(typed_matrix(dataset, leftovers.summary()), dataset));
}

Named<ArrayPtr> read_layers(const Node& root, const Shape& shape, Leftovers& leftovers) {
  Named<ArrayPtr> layers;
  const auto read = [&](const std::string& name, const Node& dataset, bool nested) {
    const ArrayPtr layer = read_matrix(dataset, leftovers);
    if (layer->shape() != shape) {
      throw Error(Code::Mismatch, dataset.origin(),
                  fmt::format("has shape {}, but the matrix has {}", describe(layer->shape()),
                              describe(shape)),
                  "Remove or mend this layer");
    }
    const std::string key = layers.free_name(name);
    layers.set(key, layer);
    if (nested) {
      leftovers.summary().renamed(dataset.path(), "layers/" + key, "AnnData has no groups there");
    }
  };
  leftovers.for_each_dataset(root.child("layers"), read);
  return layers;
}

/// The layer that becomes X, or nothing for the main matrix.
std::optional<std::string> choose_layer(const Node& root, const Named<ArrayPtr>& layers,
                                        const std::string& asked) {
  if (asked == "matrix" || (asked.empty() && !layers.contains("spliced"))) return std::nullopt;
  if (asked.empty()) return "spliced";
  if (layers.contains(asked)) return asked;
  std::vector<std::string> choices = layers.names();
  if (!layers.contains("matrix")) choices.insert(choices.begin(), "matrix");
  throw Error(Code::Missing, {root.origin().file, "layers"},
              fmt::format("has no layer '{}'", asked),
              "Pass [[layer]] one of: " + list_names(choices));
}

/// Sets X and the layers from `/matrix` and `/layers`, and returns their shape, cells x genes.
Shape read_matrices(const Node& root, const ReadOptions& options, Dataset& dataset,
                    Leftovers& leftovers, Task& task) {
  Summary& summary = leftovers.summary();
  const NodePtr main_node = root.child("matrix");
  if (!main_node)
    throw Error(Code::WrongFormat, root.origin(), "has no /matrix, so it is not a loom",
                "Leave out [[from]]");
  leftovers.keep_attributes_of(*main_node);
  const ArrayPtr main = read_matrix(*main_node, leftovers);
  Named<ArrayPtr> layers = read_layers(root, main->shape(), leftovers);

  const std::optional<std::string> chosen = choose_layer(root, layers, options.loom.layer);
  // So it is in a velocyto loom that has been through AnnData. Keeping the main matrix as a layer
  // would add another copy on each trip.
  const bool main_is_a_copy = chosen && options.detail == Detail::Everything &&
                              layers.contains("matrix") && layers.contains("spliced") &&
                              same_values(main, *layers.find("spliced"), task);
  if (main_is_a_copy) {
    summary.info(Code::Interpreted, "matrix", "equals layers/spliced, so it is kept only as that");
  } else if (chosen) {
    const std::string name = layers.free_name("matrix");
    layers.set(name, main);
    if (name != "matrix") summary.renamed("matrix", "layers/" + name, "a layer has that name");
  }
  const Layout layout = options.layout.value_or(Layout::Csr);
  for (const auto& [name, layer] : layers)
    dataset.layers.set(name, as_cells_by_genes(layer, layout));
  dataset.x = chosen ? *dataset.layers.find(*chosen) : as_cells_by_genes(main, layout);
  summary.state("X", chosen ? "layers/" + *chosen : "matrix");
  return {main->shape()[1], main->shape()[0]};
}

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

Dataset read_plain(const Path& path, const ReadOptions& options, Task& task) {
  const NodePtr root = open_hdf5(path, task);
  Leftovers leftovers(options, task);
  Dataset dataset{.source = {.format = "loom", .file = path.string()}};

  const Shape shape = read_matrices(*root, options, dataset, leftovers, task);
  read_axis(*root, kCells, shape[0], options, dataset, leftovers);
  read_axis(*root, kGenes, shape[1], options, dataset, leftovers);
  if (options.gene_names && kind_of_index(dataset.var) != options.gene_names) {
    task.summary().warn(Code::Names, "row_attrs",
                        "has no usual attribute of the kind that [[var_names]] asks for");
  }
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

}  // namespace adata::loom
