#include "formats/loom/read/matrix_reader.hpp"

#include <fmt/format.h>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "formats/loom/typed_values.hpp"
#include "model/algorithms/compare.hpp"

namespace adata::loom {
namespace {

/// A stored genes x cells matrix as cells x genes. It is made sparse first, as that transposes
/// freely.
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

}  // namespace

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
  // What a velocyto loom looks like after a trip through AnnData. Kept, it would pile up.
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

}  // namespace adata::loom
