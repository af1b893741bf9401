#include <map>

#include "adata/views.hpp"
#include "ops/shared.hpp"

namespace adata {

void set_layout(Dataset& dataset, Layout layout, Task& task) {
  // A matrix that appears twice gets one view, so that it is still written only once.
  std::map<const void*, Element> views;
  const auto convert = [&](const std::string& path, Element& matrix) {
    const auto* sparse = matrix.as<SparsePtr>();
    Element& view = views[identity_of(matrix)];
    if (view.as<Null>() == nullptr) {
      matrix = view;
    } else if (layout == Layout::Dense) {
      if (sparse != nullptr)
        matrix = view =
            densified(merged(*sparse, {dataset.source.file, path}, task.summary()), task);
    } else if (sparse != nullptr || is_real_matrix(matrix)) {
      matrix = view = as_sparse(matrix, layout == Layout::Csr ? Axis::Rows : Axis::Columns);
    } else {
      task.summary().info(Code::Retyped, path,
                          "is not made sparse, as it is no matrix of real numbers");
    }
  };
  if (dataset.x) convert("X", *dataset.x);
  for (auto& [name, layer] : dataset.layers) convert("layers/" + name, layer);
  for (Modality& modality : dataset.modalities) set_layout(modality.data, layout, task);
}

}  // namespace adata
