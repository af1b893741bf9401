#include <fmt/format.h>

#include "adata/error.hpp"
#include "core/text.hpp"
#include "formats/loom/loom.hpp"
#include "formats/loom/write/axis_planner.hpp"
#include "formats/loom/write/loom_file.hpp"
#include "formats/loom/write/main_matrix.hpp"
#include "model/algorithms/compare.hpp"

namespace adata::loom {
namespace {

void plan_matrices(const Dataset& dataset, const WriteOptions& options, LoomFile& loom,
                   Task& task) {
  Summary& summary = task.summary();
  const MainMatrix main = choose_matrix(dataset, options, summary);
  if (!is_real_matrix(main.values)) {
    throw Error(Code::WrongType, {{}, main.source},
                "is not a matrix of real numbers, which a loom needs",
                "Choose another with [[layer]]");
  }
  loom.matrix = main.values;
  loom.matrix_source = {dataset.source.file, main.source};
  summary.state("matrix", main.source);

  FlatNames layers("layers", summary);
  layers.expect(dataset.layers.names());
  const auto add_layer = [&](const std::string& name, const std::string& source,
                             const Element& layer) {
    if (!is_real_matrix(layer))
      return summary.left_out(Code::NoPlace, source,
                              "a loom's layers are matrices of real numbers");
    layers.add(name, source, layer);
  };
  for (const auto& [name, layer] : dataset.layers) {
    // Readers give /matrix this very name when a layer becomes X, so a second copy would clash.
    const bool comes_back =
        name == "matrix" && main.source == "layers/matrix" && dataset.layers.contains("spliced");
    if (!comes_back) add_layer(name, "layers/" + name, layer);
  }
  const auto holds_x = [&](const Mapping::Entry& layer) {
    return same_values(*dataset.x, layer.value, task);
  };
  if (dataset.x && main.source != "X" && !same_values(*dataset.x, main.values, task)) {
    const auto twin = std::ranges::find_if(dataset.layers, holds_x);
    const std::string name =
        twin != dataset.layers.end() ? twin->name : dataset.layers.free_name("X");
    if (twin == dataset.layers.end()) add_layer(name, "X", *dataset.x);
    // Readers take the layer `spliced` for X again.
    if (name != "spliced")
      summary.renamed("X", "layers/" + name, "the main matrix is " + main.source);
  }
  loom.layers = layers.members();
  if (loom.layers.contains("spliced") && main.source != "layers/spliced") {
    summary.info(Code::MainMatrix, "layers/spliced",
                 "readers take it for X; adata reads the main matrix with [[layer=matrix]]");
  }
}

void note_dense_size(const LoomFile& loom, Summary& summary) {
  constexpr double kSlowBytes = 10e9;
  const auto bytes_in = [](const Element& matrix) {
    return static_cast<double>(volume(shape_of(matrix).value())) *
           static_cast<double>(size_of(dtype_of(matrix).value()));
  };
  double bytes = bytes_in(loom.matrix);
  for (const auto& layer : loom.layers) bytes += bytes_in(layer.value);
  summary.state("uncompressed", describe_bytes(bytes));
  if (bytes > kSlowBytes) {
    summary.warn(
        Code::Large, "matrix",
        fmt::format("a loom is dense, and this one has {} before compression: writing it, and "
                    "above all reading it, will take a while",
                    describe_bytes(bytes)));
  }
}

/// An array or records for a dataset of their own, or nothing, noted, if a loom cannot hold
/// them.
std::optional<Element> free_value(const Element& element, const std::string& source,
                                  Summary& summary) {
  if (element.as<Records>() != nullptr) return element;
  if (const ArrayPtr values = plain_values(element, source, summary))
    return recordable(element, values);
  return std::nullopt;
}

/// loompy crashes on a group among the globals, so those of the original loom are flattened.
void add_loom_globals(const Mapping& attributes, const std::string& source,
                      const std::string& prefix, FlatNames& globals, Summary& summary) {
  for (const auto& [name, element] : attributes) {
    const std::string path = join_path(source, name);
    if (prefix.empty() && name == "LOOM_SPEC_VERSION") {
      if (source == "uns")
        summary.warn(Code::NameTaken, path, "is replaced by the loom's own version");
      continue;
    }
    if (const auto* nested = element.as<Mapping>()) {
      add_loom_globals(*nested, path, prefix + name + "/", globals, summary);
    } else if (prefix.empty() && name == "MetaData") {
      summary.left_out(Code::NameTaken, path, "SCope would take it for a description of this file");
    } else if (auto value = free_value(element, path, summary)) {
      globals.add(prefix + name, path, std::move(*value));
    }
  }
}

Mapping plan_extras(const Mapping& extras, const std::string& source, bool at_root,
                    Summary& summary) {
  FlatNames members(source, summary);
  for (const auto& [name, element] : extras) {
    const std::string path = join_path(source, name);
    if (at_root && is_standard_member(name)) {
      summary.left_out(Code::NoPlace, path, "it would make the loom invalid");
    } else if (const auto* nested = element.as<Mapping>()) {
      members.add(name, path, plan_extras(*nested, path, false, summary));
    } else if (auto value = free_value(element, path, summary)) {
      members.add(name, path, std::move(*value));
    }
  }
  return members.members();
}

void plan_uns(const Mapping& uns, LoomFile& loom, Summary& summary) {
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
      summary.left_out(Code::NoPlace, "uns/" + name,
                       fmt::format("a loom's globals are scalars and short arrays, and this is {}",
                                   array != nullptr ? "a long one" : describe_kind(element)));
    }
  }
  FlatNames globals("attrs", summary);
  globals.expect(own.names());
  add_loom_globals(own, "uns", "", globals, summary);

  for (const auto& [name, element] : from_loom != nullptr ? *from_loom : Mapping()) {
    const auto* members = element.as<Mapping>();
    if (members != nullptr && name == "attrs") {
      globals.expect(members->names());
      add_loom_globals(*members, "uns/loom/attrs", "", globals, summary);
    } else if (members != nullptr && name == "extra") {
      loom.extras = plan_extras(*members, "uns/loom/extra", true, summary);
    } else if (name != "index_dtypes" && name != "renamed") {
      summary.left_out(Code::NoPlace, "uns/loom/" + name, "a loom has no place for it");
    }
  }
  loom.globals = globals.members();
}

}  // namespace

LoomFile plan_all_but_axes(const Dataset& dataset, const WriteOptions& options, Task& task) {
  LoomFile loom;
  plan_matrices(dataset, options, loom, task);
  note_dense_size(loom, task.summary());
  plan_uns(dataset.uns, loom, task.summary());
  if (dataset.raw && !raw_is_main(dataset, options))
    task.summary().left_out(Code::NoPlace, "raw", "a loom has one set of genes");
  return loom;
}

PlannedWrite plan_plain(const Dataset& dataset, const WriteOptions& options, Task& task) {
  const auto plan_axis = [&](const AxisNames& axis) {
    AxisPlanner planner(dataset, axis, task);
    planner.add_columns((dataset.*axis.table_slot).columns);
    planner.add_arrays(dataset.*axis.arrays_slot);
    return planner.finish();
  };
  LoomFile file = plan_all_but_axes(dataset, options, task);
  file.cells = plan_axis(kCells);
  file.genes = plan_axis(kGenes);
  return plan_loom_file(std::move(file), options, task);
}

}  // namespace adata::loom
