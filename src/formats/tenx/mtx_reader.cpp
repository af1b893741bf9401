#include <fmt/core.h>

#include <algorithm>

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

using NameColumns = std::vector<NameTable::Column>;

void add_further_columns(const NameColumns& columns, Mapping& table) {
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const std::string& title = columns[i].title;
    if (columns[i].texts)
      table.set(table.free_name(title.empty() ? fmt::format("column_{}", i + 1) : title),
                columns[i].texts);
  }
}

Table barcode_table(NameColumns columns) {
  Table obs{.index = std::exchange(columns.front().texts, nullptr)};
  add_further_columns(columns, obs.columns);
  return obs;
}

/// What a column's title or its first value says that it is; else null.
const char* evident_role(const NameTable::Column& column) {
  const std::string title = lower_case(column.title);
  const std::string& value = column.first_value;
  if (title == "type" ||
      (title.starts_with("feature") && title.find("type") != std::string::npos) ||
      value == "Gene Expression" || value.ends_with(" Capture"))
    return kTypes;
  if (title.ends_with("id") || title.ends_with("ids") || title == "accession") return kIds;
  if (title.find("symbol") != std::string::npos || title.find("name") != std::string::npos)
    return kSymbols;
  return is_ensembl_id(value) ? kIds : nullptr;
}

/// Columns whose role is not evident have Cell Ranger's order, but only the first if they have
/// titles.
Mapping feature_columns(NameColumns columns) {
  constexpr std::size_t kColumnsOfMultiome = 6;
  // R's V1, V2 and pandas' 0, 1 say nothing.
  const bool titled = std::ranges::any_of(columns, [](const auto& column) {
    return column.title.size() > 2 || evident_role({column.title}) != nullptr;
  });
  std::vector<const char*> roles{kIds, kSymbols, kTypes};
  if (columns.size() == kColumnsOfMultiome && !titled)
    roles.insert(roles.end(), {"chromosome", "start", "end"});
  Mapping known;
  for (const char* role : roles) {
    const auto found = std::ranges::find_if(
        columns, [&](const auto& column) { return column.texts && evident_role(column) == role; });
    if (found != columns.end()) known.set(role, std::exchange(found->texts, nullptr));
  }
  Mapping var;
  const auto candidates = std::span(columns).first(titled ? 1 : columns.size());
  for (const char* role : roles) {
    const auto free = std::ranges::find_if(
        candidates, [](const auto& column) { return column.texts != nullptr; });
    if (const Element* evident = known.find(role)) var.set(role, *evident);
    if (!var.contains(role) && free != candidates.end())
      var.set(role, std::exchange(free->texts, nullptr));
  }
  add_further_columns(columns, var);
  if (!var.contains(kIds))
    var.set(kIds, Element(var.contains(kSymbols) ? *var.find(kSymbols) : var.begin()->value));
  return var;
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
  Dataset dataset{.obs = barcode_table(barcodes.columns(shape[0])),
                  .var = {.columns = feature_columns(features.columns(shape[1]))}};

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
