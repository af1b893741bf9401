#include <fmt/core.h>

#include "adata/formats/tenx/features.hpp"
#include "adata/formats/tenx/matrix_market.hpp"
#include "adata/formats/tenx/mtx_files.hpp"
#include "adata/formats/tenx/name_table.hpp"
#include "adata/formats/tenx/tenx.hpp"
#include "adata/model/array_views.hpp"
#include "adata/model/compare.hpp"

namespace adata {
namespace tenx {
namespace {

/// The axis of the file that has the cells. Some tools write them as rows.
Axis axis_of_cells(const Shape& shape, const NameTable& barcodes, const NameTable& features,
                   const MtxFiles& files) {
  if (features.fits(shape[0]) && barcodes.fits(shape[1])) return Axis::Columns;
  if (features.fits(shape[1]) && barcodes.fits(shape[0])) return Axis::Rows;
  const bool genes_fit = features.fits(shape[0]);
  throw Error(
      {(genes_fit ? files.barcodes : files.features).string(), {}},
      fmt::format("has {}, but the matrix is {}",
                  counted((genes_fit ? barcodes : features).lines(), "line"), describe(shape)),
      "Give the names that belong to this matrix, one a line and nothing above them");
}

void add_names(Dataset& dataset, const std::vector<ArrayPtr>& barcodes,
               const std::vector<ArrayPtr>& features) {
  constexpr std::array kFeatureColumns{kIds, kSymbols, kTypes, "chromosome", "start", "end"};
  dataset.obs.index = barcodes.front();
  for (std::size_t i = 1; i < barcodes.size(); ++i)
    dataset.obs.columns.set(fmt::format("column_{}", i + 1), barcodes[i]);
  for (std::size_t i = 0; i < features.size(); ++i)
    dataset.var.columns.set(
        i < kFeatureColumns.size() ? kFeatureColumns.at(i) : fmt::format("column_{}", i + 1),
        features[i]);
}

Dataset read_sample(const MtxFiles& files, bool lazily, Context& context) {
  const Path& first = files.matrix.empty() ? files.layers.begin()->value : files.matrix;
  const MarketHeader header = read_market_header(first);
  const NameTable barcodes(files.barcodes, context);
  const NameTable features(files.features, context);
  const Axis cells = axis_of_cells(header.shape, barcodes, features, files);
  if (cells == Axis::Rows)
    context.report().info(first.filename(), "has the cells as its rows, as the names show");
  const Shape shape = cells == Axis::Rows ? header.shape : Shape{header.shape[1], header.shape[0]};
  Dataset dataset;
  add_names(dataset, barcodes.columns(shape[0]), features.columns(shape[1]));

  const auto read = [&](const Path& path, int which, int values) {
    const MarketHeader own = read_market_header(path);
    if (own.shape != header.shape || own.values_per_entry > values)
      throw Error({path.string(), {}}, "differs in shape or fields from the matrix beside it",
                  "Keep the files of one run together");
    return read_market_matrix(path, which, cells, lazily, context);
  };
  if (header.values_per_entry == 3 && !files.matrix.empty()) {
    int which = 0;
    for (const char* name : {"spliced", "unspliced", "ambiguous"})
      dataset.layers.set(name, read(first, which++, 3));
  } else if (!files.matrix.empty()) {
    dataset.x = read(first, 0, 1);
  }
  for (const auto& [name, path] : files.layers) dataset.layers.set(name, read(path, 0, 1));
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
  const std::vector<Path> places =
      std::filesystem::is_directory(path) ? tenx::matrix_folders(path) : std::vector{path};
  if (places.empty()) throw Error("has no .mtx file", "Check the path");
  const auto read = [&](const Path& place) {
    if (place != path) context.report().info(place.string(), "is read");
    return within({place.string(), {}}, [&] {
      return tenx::read_sample(tenx::mtx_files_at(place), options.metadata_only, context);
    });
  };
  Dataset dataset = read(places.front());
  if (places.size() > 1) {
    const Dataset velocity = read(places.back());
    if (!same_values(dataset.obs.index, velocity.obs.index, context) ||
        !same_values(*dataset.var.columns.find(tenx::kIds), *velocity.var.columns.find(tenx::kIds),
                     context)) {
      throw Error(fmt::format("{} and {} have different names", places.front().string(),
                              places.back().string()),
                  "Convert one of them, or match them with adata attach");
    }
    dataset.layers = velocity.layers;
  }
  if (!dataset.x) {
    dataset.x = dataset.layers.begin()->value;
    context.report().state("X", dataset.layers.begin()->name);
  }
  dataset.source.format = "10x-mtx";
  return tenx::with_features_chosen(std::move(dataset), options, context);
}

}  // namespace adata
