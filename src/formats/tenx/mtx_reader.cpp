#include <fmt/core.h>

#include <algorithm>

#include "adata/formats/tenx/features.hpp"
#include "adata/formats/tenx/matrix_market.hpp"
#include "adata/formats/tenx/mtx_sample.hpp"
#include "adata/formats/tenx/splicing.hpp"
#include "adata/formats/tenx/tenx.hpp"
#include "adata/model/compare.hpp"

namespace adata {
namespace tenx {
namespace {

Words usual_layers_for_x(const Mapping& layers) {
  for (const Words& names : layers_that_make_x()) {
    if (std::ranges::all_of(names, [&](std::string_view name) { return layers.contains(name); }))
      return names;
  }
  return {layers.begin()->name};
}

Dataset read_matrix_file(const Path& path, bool lazily, Context& context) {
  const MtxSample sample = mtx_sample_at(path);
  UnreadFiles unread;
  Dataset dataset = read_mtx_sample(sample, lazily, unread, context);
  if (const std::string& layer = sample.matrices.front().layer; !layer.empty())
    set_x_from_layers(dataset, {layer}, context.report());
  unread.report(sample.own_files, context.report());
  return dataset;
}

Dataset read_matrix_folder(const Path& path, bool lazily, Context& context) {
  const std::vector<Path> places = matrix_folders(path);
  if (places.empty()) throw Error("has no .mtx file", "Check the path");
  UnreadFiles unread;
  const auto read = [&](const Path& place) {
    if (place != path) context.report().info(place.string(), "is read");
    return within({place.string(), {}},
                  [&] { return read_mtx_sample(mtx_sample_at(place), lazily, unread, context); });
  };
  Dataset dataset = read(places.front());
  if (places.size() > 1) {
    const Dataset velocity = read(places.back());
    if (!same_values(dataset.obs.index, velocity.obs.index, context) ||
        !same_values(dataset.var.columns.begin()->value, velocity.var.columns.begin()->value,
                     context)) {
      throw Error(fmt::format("{} and {} have different names", places.front().string(),
                              places.back().string()),
                  "Convert one of them, or match them with adata attach");
    }
    if (velocity.x)
      context.report().left_out(places.back().string(), "its plain matrix is no layer");
    for (const auto& [name, layer] : velocity.layers) dataset.layers.set(name, layer);
  }
  unread.report({path}, context.report());
  return dataset;
}

}  // namespace
}  // namespace tenx

bool is_tenx_mtx(const Path& path, Context& /*context*/) {
  if (std::filesystem::is_directory(path)) return !tenx::matrix_folders(path).empty();
  return tenx::is_matrix_market(path) ||
         lower_case(path.filename().string()).find(".mtx") != std::string::npos;
}

Dataset read_tenx_mtx(const Path& path, const ReadOptions& options, Context& context) {
  const auto read =
      std::filesystem::is_directory(path) ? tenx::read_matrix_folder : tenx::read_matrix_file;
  Dataset dataset;
  context.inputs().guard([&] { dataset = read(path, options.metadata_only, context); });
  if (!dataset.x)
    tenx::set_x_from_layers(dataset, tenx::usual_layers_for_x(dataset.layers), context.report());
  dataset.source.format = "10x-mtx";
  return tenx::with_features_chosen(std::move(dataset), options, context);
}

}  // namespace adata
