#include "formats/loom/write/main_matrix.hpp"

#include <fmt/format.h>

#include "adata/error.hpp"
#include "adata/views.hpp"
#include "core/text.hpp"
#include "formats/names.hpp"
#include "model/algorithms/compare.hpp"
#include "model/columns.hpp"

namespace adata::loom {
namespace {

constexpr const char* kRawMatrix = "raw/X";

/// For each of raw's genes, its position in var or a gap.
Selection positions_in_var(const Table& raw, const Table& var) {
  const std::vector<std::string> genes = read_texts(raw.index);
  if (genes == read_texts(var.index)) return Selection::of_range({0, var.length()}, var.length());
  const names::Positions in_raw(raw.index);
  const names::Positions in_var(var.index);
  std::vector<std::int32_t> positions;
  positions.reserve(genes.size());
  for (const std::string& name : genes)
    positions.push_back(in_raw(name) != Selection::kGap ? in_var(name) : Selection::kGap);
  return {std::move(positions), var.length()};
}

/// Moves what lies along a Dataset's genes onto those of its raw.
class RawAligner {
 public:
  RawAligner(const Dataset& dataset, const TakesZeros& takes_zeros, Task& task)
      : raw_(dataset.raw.value()),
        genes_(positions_in_var(raw_.var, dataset.var)),
        takes_zeros_(takes_zeros),
        task_(task),
        summary_(task.summary()) {
    for (std::int32_t gene = 0; gene < genes_.size(); ++gene) {
      if (genes_[gene] == Selection::kGap) continue;
      shared_in_raw_.push_back(gene);
      shared_in_var_.push_back(genes_[gene]);
    }
  }

  void align(Dataset& dataset) const {
    dataset.var = raw_var_with_columns_of(dataset.var);
    if (dataset.x) dataset.x = aligned("X", *dataset.x, {Axis::Columns});
    dataset.layers = aligned_members("layers", dataset.layers, {Axis::Columns});
    dataset.varp = aligned_members("varp", dataset.varp, {Axis::Rows, Axis::Columns});
    dataset.varm = raw_varm_with(dataset.varm);
    if (const Index lost = genes_.source_length() - std::ssize(shared_in_var_); lost > 0) {
      summary_.left_out(Code::PartlyKept, "var",
                        "only " + counted(lost, "gene") + " whose names raw lacks or repeats");
    }
  }

 private:
  std::string genes_only_in_raw() const {
    return counted(genes_.size() - std::ssize(shared_in_raw_), "gene") + " of raw";
  }

  /// Zeros in place of the genes that it lacks would pass for measurements.
  std::optional<Element> aligned(const std::string& path, Element element,
                                 const std::vector<Axis>& axes) const {
    try {
      if (genes_.has_gaps()) throw Unsupported("it has nothing for " + genes_only_in_raw());
      for (const Axis axis : axes) element = selected(element, axis, genes_, task_);
      return element;
    } catch (const Unsupported& failure) {
      summary_.left_out(Code::Unsupported, path, failure.problem());
      return std::nullopt;
    }
  }

  Mapping aligned_members(const std::string& slot, const Mapping& members,
                          const std::vector<Axis>& axes) const {
    Mapping result;
    for (const auto& [name, member] : members) {
      if (auto fitting = aligned(join_path(slot, name), member, axes))
        result.set(name, std::move(*fitting));
    }
    return result;
  }

  /// Notes an element that raw's of the same name replaces, unless they agree on shared genes.
  void give_way(const std::string& path, const Element& own, const Element& of_raw) const {
    const auto shared = [&](const Element& element, const std::vector<std::int32_t>& positions) {
      const ArrayPtr values = as_plain_array(element);
      return values ? selected(values, Axis::Rows, {positions, values->length()}, task_) : nullptr;
    };
    const ArrayPtr ours = shared(own, shared_in_var_);
    const ArrayPtr theirs = shared(of_raw, shared_in_raw_);
    if (shared_in_var_.empty() || !ours || !theirs || !same_values(ours, theirs, task_))
      summary_.left_out(Code::NameTaken, path, "raw/" + path + " takes its place");
  }

  Table raw_var_with_columns_of(const Table& var) const {
    Table result = raw_.var;
    for (const auto& [name, column] : var.columns) {
      if (const Element* of_raw = raw_.var.columns.find(name)) {
        give_way("var/" + name, column, *of_raw);
      } else if (auto fitting = aligned("var/" + name, column, {Axis::Rows})) {
        result.columns.set(name, std::move(*fitting));
      }
    }
    for (const auto& [name, member] : var.unlisted) result.unlisted.set(name, member);
    return result;
  }

  Mapping raw_varm_with(const Mapping& varm) const {
    Mapping result = raw_.varm;
    for (const auto& [name, member] : varm) {
      const std::string path = "varm/" + name;
      const bool pads = genes_.has_gaps() && !shared_in_var_.empty() && takes_zeros_ &&
                        takes_zeros_(name, member);
      if (const Element* of_raw = raw_.varm.find(name)) {
        give_way(path, member, *of_raw);
      } else if (pads) {
        result.set(name, padded(path, *member.as<Table>()));
      } else if (auto fitting = aligned(path, member, {Axis::Rows})) {
        result.set(name, std::move(*fitting));
      }
    }
    return result;
  }

  Table padded(const std::string& path, const Table& table) const {
    Table result{raw_.var.index_name, raw_.var.index, {}};
    for (const auto& [name, column] : table.columns) {
      const auto* array = column.as<ArrayPtr>();
      result.columns.set(name, array != nullptr ? selected(*array, Axis::Rows, genes_, task_)
                                                : selected(column, Axis::Rows, genes_, task_));
    }
    summary_.warn(Code::Filled, path, "gets zeros for " + genes_only_in_raw() + " that it lacks");
    return result;
  }

  const Raw raw_;
  const Selection genes_;
  std::vector<std::int32_t> shared_in_raw_;
  std::vector<std::int32_t> shared_in_var_;
  const TakesZeros& takes_zeros_;
  Task& task_;
  Summary& summary_;
};

}  // namespace

bool raw_is_main(const Dataset& dataset, const WriteOptions& options) {
  return (options.loom.layer == "raw" || options.loom.layer == kRawMatrix) && dataset.raw &&
         dataset.raw->x && !dataset.layers.contains(options.loom.layer);
}

Mapping other_matrices(const Dataset& dataset) {
  Mapping matrices = dataset.layers;
  if (dataset.raw && dataset.raw->x)
    matrices.set(matrices.contains("raw") ? kRawMatrix : "raw", *dataset.raw->x);
  return matrices;
}

MainMatrix choose_matrix(const Dataset& dataset, const WriteOptions& options, Summary& summary) {
  if (raw_is_main(dataset, options)) {
    summary.renamed(kRawMatrix, "matrix", "[[layer]] chose it, and the loom has raw's genes");
    return {*dataset.raw->x, kRawMatrix};
  }
  const std::string& asked = options.loom.layer;
  if (const Element* layer = asked.empty() ? nullptr : dataset.layers.find(asked)) {
    if (asked == "raw" && dataset.raw)
      summary.warn(Code::MainMatrix, "layers/raw",
                   "is what [[layer=raw]] chose; [[layer=raw/X]] chooses the raw slot");
    if (asked == "X" && dataset.x)
      summary.warn(Code::MainMatrix, "layers/X",
                   "is what [[layer=X]] chose; [[layer=matrix]] chooses X itself");
    return {*layer, "layers/" + asked};
  }
  const Mapping others = other_matrices(dataset);
  const std::string remedy = others.empty()
                                 ? "It has no layers and no raw, so leave out [[layer]]"
                                 : "Pass [[layer]] one of: " + list_names(others.names());
  if (!asked.empty() && asked != "matrix" && asked != "X") {
    throw Error(Code::Missing, {{}, "layers"}, fmt::format("has no layer '{}'", asked), remedy);
  }
  if (dataset.x) return {*dataset.x, "X"};
  if (!options.loom.force) {
    throw Error(Code::Missing, {{}, "X"}, "is absent, and a loom needs a main matrix",
                others.empty() ? "Pass [[force]] to write one of zeros" : remedy);
  }
  summary.warn(Code::Missing, "X", "is absent, so the main matrix is all zeros");
  const ArrayPtr none = in_memory(Values(DType::Float32, 0));
  return {from_triplets(none, none, none, dataset.shape()), "zeros"};
}

Dataset on_genes_of_main_matrix(Dataset dataset, const WriteOptions& options, Task& task,
                                const TakesZeros& takes_zeros) {
  if (raw_is_main(dataset, options)) RawAligner(dataset, takes_zeros, task).align(dataset);
  return dataset;
}

}  // namespace adata::loom
