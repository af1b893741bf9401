#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "formats/tenx/features.hpp"
#include "formats/tenx/matrix_market.hpp"
#include "formats/tenx/mtx_sample.hpp"
#include "formats/tenx/splicing.hpp"
#include "formats/tenx/tenx.hpp"
#include "model/algorithms/compare.hpp"
#include "runtime/input_watch.hpp"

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

Dataset read_matrix_file(const Path& path, bool lazily, Task& task) {
  const MtxSample sample = mtx_sample_at(path);
  UnreadFiles unread;
  Dataset dataset = read_mtx_sample(sample, lazily, unread, task);
  if (const std::string& layer = sample.matrices.front().layer; !layer.empty())
    set_x_from_layers(dataset, {layer}, task.summary());
  unread.summary(sample.own_files, task.summary());
  return dataset;
}

Dataset read_matrix_folder(const Path& path, bool lazily, Task& task) {
  const std::vector<Path> places = matrix_folders(path);
  if (places.empty()) throw Error(Code::Missing, "has no .mtx file", "Check the path");
  UnreadFiles unread;
  const auto read = [&](const Path& place) {
    if (place != path) task.summary().info(Code::Interpreted, place.string(), "is read");
    return within({place.string(), {}},
                  [&] { return read_mtx_sample(mtx_sample_at(place), lazily, unread, task); });
  };
  Dataset dataset = read(places.front());
  if (places.size() > 1) {
    const Dataset velocity = read(places.back());
    if (!same_values(dataset.obs.index, velocity.obs.index, task) ||
        !same_values(dataset.var.columns.begin()->value, velocity.var.columns.begin()->value,
                     task)) {
      throw Error(Code::Mismatch,
                  fmt::format("{} and {} have different names", places.front().string(),
                              places.back().string()),
                  "Convert one of them, or match them with adata attach");
    }
    if (velocity.x)
      task.summary().left_out(Code::NotRead, places.back().string(),
                              "its plain matrix is no layer");
    for (const auto& [name, layer] : velocity.layers) dataset.layers.set(name, layer);
  }
  unread.summary({path}, task.summary());
  return dataset;
}

}  // namespace
}  // namespace tenx

bool is_tenx_mtx(const Path& path, Task& /*task*/) {
  if (std::filesystem::is_directory(path)) return !tenx::matrix_folders(path).empty();
  return tenx::is_matrix_market(path) ||
         lower_case(path.filename().string()).find(".mtx") != std::string::npos;
}

Dataset read_tenx_mtx(const Path& path, const ReadOptions& options, Task& task) {
  const auto read =
      std::filesystem::is_directory(path) ? tenx::read_matrix_folder : tenx::read_matrix_file;
  Dataset dataset;
  task.inputs().guard([&] { dataset = read(path, options.detail != Detail::Everything, task); });
  if (!dataset.x)
    tenx::set_x_from_layers(dataset, tenx::usual_layers_for_x(dataset.layers), task.summary());
  dataset.source.format = "10x-mtx";
  return tenx::with_features_chosen(std::move(dataset), options, task);
}

}  // namespace adata
