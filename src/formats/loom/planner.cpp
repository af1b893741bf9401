#include "adata/formats/loom/planner.hpp"

#include <fmt/core.h>

#include "adata/base/error.hpp"
#include "adata/formats/loom/axis_planner.hpp"
#include "adata/formats/loom/loom.hpp"
#include "adata/formats/loom/main_matrix.hpp"
#include "adata/model/array_views.hpp"
#include "adata/model/compare.hpp"
#include "adata/model/sparse_views.hpp"

namespace adata {
namespace loom {
namespace {

void plan_matrices(const Dataset& dataset, const WriteOptions& options, LoomFile& loom,
                   Context& context) {
  Report& report = context.report();
  const MainMatrix main = choose_matrix(dataset, options, report);
  if (!is_real_matrix(main.values)) {
    throw Error({{}, main.source}, "is not a matrix of real numbers, which a loom needs",
                "Choose another with --layer");
  }
  loom.matrix = main.values;
  loom.matrix_source = {dataset.source.file, main.source};
  report.state("matrix", main.source);

  FlatNames layers("layers", report);
  layers.expect(dataset.layers.names());
  const auto add_layer = [&](const std::string& name, const std::string& source,
                             const Element& layer) {
    if (!is_real_matrix(layer))
      return report.left_out(source, "a loom's layers are matrices of real numbers");
    layers.add(name, source, layer);
  };
  for (const auto& [name, layer] : dataset.layers) {
    // Readers give /matrix this very name when a layer becomes X, so a second copy would clash.
    const bool comes_back =
        name == "matrix" && main.source == "layers/matrix" && dataset.layers.contains("spliced");
    if (!comes_back) add_layer(name, "layers/" + name, layer);
  }
  const auto holds_x = [&](const Mapping::Entry& layer) {
    return same_values(*dataset.x, layer.value, context);
  };
  if (dataset.x && main.source != "X" && !same_values(*dataset.x, main.values, context)) {
    const auto twin = std::ranges::find_if(dataset.layers, holds_x);
    const std::string name =
        twin != dataset.layers.end() ? twin->name : dataset.layers.free_name("X");
    if (twin == dataset.layers.end()) add_layer(name, "X", *dataset.x);
    // Readers take that one for X again.
    if (name != "spliced")
      report.renamed("X", "layers/" + name, "the main matrix is " + main.source);
  }
  loom.layers = layers.members();
  if (loom.layers.contains("spliced") && main.source != "layers/spliced") {
    report.info("layers/spliced",
                "readers take it for X; adata reads the main matrix with --layer matrix");
  }
}

void report_dense_size(const LoomFile& loom, Report& report) {
  constexpr double kSlowBytes = 10e9;
  const auto bytes_in = [](const Element& matrix) {
    return static_cast<double>(volume(shape_of(matrix).value())) *
           static_cast<double>(size_of(dtype_of(matrix).value()));
  };
  double bytes = bytes_in(loom.matrix);
  for (const auto& layer : loom.layers) bytes += bytes_in(layer.value);
  report.state("uncompressed", describe_bytes(bytes));
  if (bytes > kSlowBytes) {
    report.warn(
        "matrix",
        fmt::format("a loom is dense, and this one has {} before compression: writing it, and "
                    "above all reading it, will take a while",
                    describe_bytes(bytes)));
  }
}

/// An array or records for a dataset of their own, or nothing, reported, if a loom cannot hold
/// them.
std::optional<Element> free_value(const Element& element, const std::string& source,
                                  Report& report) {
  if (element.as<Records>() != nullptr) return element;
  if (const ArrayPtr values = plain_values(element, source, report))
    return recordable(element, values);
  return std::nullopt;
}

/// loompy crashes on a group among the globals, so those of the original loom are flattened.
void add_loom_globals(const Mapping& attributes, const std::string& source,
                      const std::string& prefix, FlatNames& globals, Report& report) {
  for (const auto& [name, element] : attributes) {
    const std::string path = join_path(source, name);
    if (prefix.empty() && name == "LOOM_SPEC_VERSION") {
      if (source == "uns") report.warn(path, "is replaced by the loom's own version");
      continue;
    }
    if (const auto* nested = element.as<Mapping>()) {
      add_loom_globals(*nested, path, prefix + name + "/", globals, report);
    } else if (prefix.empty() && name == "MetaData") {
      report.left_out(path, "SCope would take it for a description of this file");
    } else if (auto value = free_value(element, path, report)) {
      globals.add(prefix + name, path, std::move(*value));
    }
  }
}

Mapping plan_extras(const Mapping& extras, const std::string& source, bool at_root,
                    Report& report) {
  FlatNames members(source, report);
  for (const auto& [name, element] : extras) {
    const std::string path = join_path(source, name);
    if (at_root && is_standard_member(name)) {
      report.left_out(path, "it would make the loom invalid");
    } else if (const auto* nested = element.as<Mapping>()) {
      members.add(name, path, plan_extras(*nested, path, false, report));
    } else if (auto value = free_value(element, path, report)) {
      members.add(name, path, std::move(*value));
    }
  }
  return members.members();
}

void plan_uns(const Mapping& uns, LoomFile& loom, Report& report) {
  // loompy loads every global when it connects.
  constexpr Index kLargestGlobal = 100'000;
  const auto* from_loom = find_as<Mapping>(uns, "loom");
  Mapping own;
  for (const auto& [name, element] : uns) {
    if (name == "loom" && from_loom != nullptr) continue;
    const auto* array = element.as<ArrayPtr>();
    if (array != nullptr && volume((*array)->shape()) <= kLargestGlobal) {
      own.set(name, element);
    } else {
      report.left_out("uns/" + name,
                      fmt::format("a loom's globals are scalars and short arrays, and this is {}",
                                  array != nullptr ? "a long one" : describe_kind(element)));
    }
  }
  FlatNames globals("attrs", report);
  globals.expect(own.names());
  add_loom_globals(own, "uns", "", globals, report);

  for (const auto& [name, element] : from_loom != nullptr ? *from_loom : Mapping()) {
    const auto* members = element.as<Mapping>();
    if (members != nullptr && name == "attrs") {
      globals.expect(members->names());
      add_loom_globals(*members, "uns/loom/attrs", "", globals, report);
    } else if (members != nullptr && name == "extra") {
      loom.extras = plan_extras(*members, "uns/loom/extra", true, report);
    } else if (name != "index_dtypes" && name != "renamed") {
      report.left_out("uns/loom/" + name, "a loom has no place for it");
    }
  }
  loom.globals = globals.members();
}

LoomAxis plan_plain_axis(const Dataset& dataset, const AxisNames& axis, const Table& table,
                         const Mapping& arrays, Context& context) {
  AxisPlanner planner(dataset, axis, context);
  planner.add_columns(table.columns);
  planner.add_arrays(arrays);
  return planner.finish();
}

}  // namespace

LoomFile plan_all_but_axes(const Dataset& dataset, const WriteOptions& options, Context& context) {
  LoomFile loom;
  plan_matrices(dataset, options, loom, context);
  report_dense_size(loom, context.report());
  plan_uns(dataset.uns, loom, context.report());
  if (dataset.raw && !raw_is_main(dataset, options))
    context.report().left_out("raw", "a loom has one set of genes");
  return loom;
}

}  // namespace loom

Plan plan_loom(const Dataset& dataset, const WriteOptions& options, Context& context) {
  loom::LoomFile file = loom::plan_all_but_axes(dataset, options, context);
  file.cells = loom::plan_plain_axis(dataset, loom::kCells, dataset.obs, dataset.obsm, context);
  file.genes = loom::plan_plain_axis(dataset, loom::kGenes, dataset.var, dataset.varm, context);
  return loom::plan_loom_file(std::move(file), options, context);
}

}  // namespace adata
