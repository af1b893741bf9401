#include "formats/loom/write/axis_planner.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "formats/names.hpp"
#include "model/algorithms/compare.hpp"
#include "model/columns.hpp"
#include "store/hdf5/hdf5.hpp"

namespace adata::loom {
namespace {

/// Whether most genes are named by their entry in this column of symbols.
bool is_named_after(const Table& var, const std::string& column) {
  const std::vector<std::string> index = read_texts(var.index);
  const std::vector<std::string> symbols = read_texts(*var.columns.find(column));
  std::size_t count = 0;
  for (std::size_t i = 0; i < index.size(); ++i)
    count += names::stands_for_symbol(index[i], symbols[i]) ? 1 : 0;
  return 2 * count >= index.size();
}

/// Names that were numbers in the loom that they came from, if they all still read as those
/// numbers.
ArrayPtr as_original_numbers(const ArrayPtr& names, std::optional<DType> dtype) {
  if (!dtype || !is_real(*dtype) || dtype == DType::Float16) return names;
  const Values text = names->read_all();
  Values numbers = Values::zeros(*dtype, text.size());
  with_real_type(*dtype, [&]<class T>(T) {
    for (Index i = 0; i < text.size(); ++i) {
      const std::string& name = text.strings()[i];
      std::from_chars(name.data(), name.data() + name.size(), numbers.as<T>()[i]);
    }
  });
  return to_text(numbers) == text ? in_memory(std::move(numbers)) : names;
}

bool exceeds_float64(const Element& column) {
  const auto* nullable = column.as<Nullable>();
  const ArrayPtr numbers =
      nullable != nullptr ? nullable->values : column.as<Categorical>()->categories;
  return is_integer(numbers->dtype()) && any_value<double>(*numbers, DType::Float64, [](double x) {
           return std::abs(x) >= 0x1p53;
         });
}

SparsePtr as_graph(const Element& matrix) {
  const auto* stored = matrix.as<SparsePtr>();
  return stored != nullptr ? *stored : as_sparse(matrix, Axis::Rows);
}

bool has_weights_past_float64(const Element& graph, Task& task) {
  if (dtype_of(graph) != DType::Int64 && dtype_of(graph) != DType::UInt64) return false;
  const SparsePtr weights = as_graph(graph);
  return !same_values(weights, cast(cast(weights, DType::Float64), weights->dtype()), task);
}

/// A dataframe of plain numbers as a 2-D array, if one dtype holds them all exactly.
ArrayPtr numeric_matrix(const Table& table) {
  std::vector<ArrayPtr> columns;
  for (const auto& column : table.columns) {
    const auto* array = column.value.as<ArrayPtr>();
    if (array == nullptr || !is_real((*array)->dtype())) return nullptr;
    columns.push_back((*array)->dtype() == DType::Float16 ? cast(*array, DType::Float32) : *array);
  }
  if (columns.empty()) return nullptr;
  ArrayPtr matrix = side_by_side(columns);
  const auto rounds = [&](const ArrayPtr& column) {
    return is_float(matrix->dtype()) && is_integer(column->dtype()) &&
           exceeds_float64(Nullable{column, nullptr});
  };
  return std::ranges::any_of(columns, rounds) ? nullptr : matrix;
}

}  // namespace

ArrayPtr plain_values(const Element& element, const std::string& source, Summary& summary) {
  ArrayPtr values = as_plain_array(element);
  if (!values || is_complex(values->dtype())) {
    summary.left_out(
        Code::NoPlace, source,
        fmt::format("a loom cannot hold {}", values ? "complex numbers" : describe_kind(element)));
    return nullptr;
  }
  if (const Index missing = count_missing(element)) {
    const bool text = values->dtype() == DType::String;
    summary.warn(
        Code::Filled, source,
        fmt::format("{} written as {}{}", counted(missing, "missing value"),
                    text ? "empty text" : "NaN, which makes it float64",
                    !text && exceeds_float64(element) ? " and rounds values past 2^53" : ""));
  }
  return values;
}

Element recordable(const Element& element, const ArrayPtr& plain) {
  return count_missing(element) > 0 && exceeds_float64(element) ? plain : element;
}

std::optional<std::string> FlatNames::add(const std::string& name, const std::string& source,
                                          Element element) {
  std::string stored = hdf5_name_for(name);
  if (stored != name) {
    stored = unique_name(stored, [&](const std::string& candidate) {
      return members_.contains(candidate) || expected_.contains(candidate);
    });
    summary_.renamed(source, join_path(group_, stored), "the name cannot be stored");
  }
  const auto [holder, is_new] = sources_.emplace(stored, source);
  if (!is_new) {
    summary_.left_out(Code::NameTaken, source,
                      join_path(group_, stored) + " is taken by " + holder->second);
    return std::nullopt;
  }
  members_.set(stored, std::move(element));
  return stored;
}

AxisPlanner::AxisPlanner(const Dataset& dataset, const AxisNames& axis, Task& task)
    : dataset_(dataset),
      axis_(axis),
      table_(dataset.*axis.table_slot),
      task_(task),
      attributes_(axis.attributes, task.summary()) {
  const auto dtype = text_at(dataset.uns, {"loom", "index_dtypes", axis.table});
  index_ = as_original_numbers(to_text(table_.index), dtype_named(dtype.value_or("")));
  attributes_.expect(table_.columns.names());
  &axis == &kCells ? name_cells() : name_genes();
}

void AxisPlanner::name_cells() {
  // A loom that named its cells otherwise gets that attribute back, and its own CellID too.
  const bool has_own_name = dataset_.uns.contains("loom") && !table_.index_name.empty();
  if (!has_own_name || !table_.columns.contains("CellID")) place_index("CellID");
  if (has_own_name) place_index(table_.index_name);
}

void AxisPlanner::name_genes() {
  const std::string& name = table_.index_name;
  const std::string symbols = names::gene_column(table_, GeneNames::Symbols);
  const std::string ids = names::gene_column(table_, GeneNames::Ids);
  const bool has_other_gene = table_.columns.contains("Gene") && !equals_index("Gene");
  const bool has_other_accession =
      table_.columns.contains("Accession") && !equals_index("Accession");
  const std::optional<GeneNames> titled = names::kind_of_usual_title(name);

  if (has_other_gene && has_other_accession) return place_index(name.empty() ? "var_names" : name);
  const bool index_is_symbols = titled == GeneNames::Symbols || table_.columns.contains("Gene") ||
                                (!ids.empty() && !equals_index(ids));
  const bool index_is_ids =
      has_other_gene || (!has_other_accession && !index_is_symbols &&
                         (titled == GeneNames::Ids || !ids.empty() ||
                          (!symbols.empty() && !is_named_after(table_, symbols)) ||
                          names::are_mostly_gene_ids(table_.index)));
  place_index(index_is_ids ? "Accession" : "Gene");
  if (dataset_.uns.contains("loom") && !name.empty()) return place_index(name);

  // Readers of looms look for Gene and Accession, and not for a column such as gene_ids.
  const char* other = index_is_ids ? "Gene" : "Accession";
  const std::string& column = index_is_ids ? symbols : ids;
  if (column.empty() || table_.columns.contains(other)) return;
  if (!index_is_ids)
    task_.summary().info(Code::Names, "row_attrs/Accession",
                         "readers name the genes by it; adata reads them by symbol with "
                         "[[var_names=gene_symbols]]");
  add(other, join_path(axis_.table, column), to_text(as_plain_array(*table_.columns.find(column))));
}

void AxisPlanner::place_index(const std::string& name) {
  if (has(name)) return;
  if (attributes_.members().empty())
    task_.summary().state(fmt::format("{}_names_as", axis_.table),
                          join_path(axis_.attributes, name));
  add(name, fmt::format("{}_names", axis_.table), index_);
  if (equals_index(name)) placed_columns_.insert(name);
}

bool AxisPlanner::equals_index(const std::string& column) const {
  const Element* element = table_.columns.find(column);
  return element != nullptr && names::same_as_text(*element, table_.index, task_);
}

Named<ArrayPtr> AxisPlanner::add_columns(const Mapping& columns) {
  Named<ArrayPtr> placed;
  for (const auto& [name, column] : columns) {
    if (placed_columns_.contains(name)) continue;
    const std::string source = join_path(axis_.table, name);
    const ArrayPtr values = plain_values(column, source, task_.summary());
    if (!values) continue;
    const auto original = text_at(dataset_.uns, {"loom", "renamed", axis_.table, name});
    if (const auto stored = add(original.value_or(name), source, recordable(column, values)))
      placed.set(*stored, values);
  }
  return placed;
}

bool AxisPlanner::add_array(const std::string& name, const std::string& source, Element element) {
  const std::optional<std::string> stored = add(name, source, std::move(element));
  if (stored) arrays_.insert(*stored);
  return stored.has_value();
}

void AxisPlanner::add_arrays(const Mapping& arrays) {
  Summary& summary = task_.summary();
  attributes_.expect(arrays.names());
  for (const auto& [name, element] : arrays) {
    const std::string source = join_path(axis_.arrays, name);
    const auto* table = element.as<Table>();
    if (const ArrayPtr matrix = table != nullptr ? numeric_matrix(*table) : nullptr) {
      if (add_array(name, source, matrix)) {
        summary.left_out(Code::PartlyKept, source,
                         "only its column names, as a plain loom holds it as an array: " +
                             list_names(table->columns.names()));
      }
    } else if (table != nullptr) {
      summary.left_out(
          Code::NoPlace, source,
          "a plain loom holds a dataframe only if one type of number fits all its columns");
    } else if (const ArrayPtr values = plain_values(element, source, summary)) {
      add_array(name, source, recordable(element, values));
    }
  }
}

LoomAxis AxisPlanner::finish() const {
  for (const auto& member : table_.unlisted) {
    task_.summary().left_out(Code::NoPlace, join_path(axis_.table, member.name),
                             "it is no column of the table");
  }
  const Mapping& pairs = dataset_.*axis_.pairs_slot;
  FlatNames graphs(axis_.graphs, task_.summary());
  graphs.expect(pairs.names());
  for (const auto& [name, element] : pairs) {
    const std::string source = join_path(axis_.pairs, name);
    if (is_real_matrix(element)) {
      if (has_weights_past_float64(element, task_))
        task_.summary().warn(Code::Retyped, source,
                             "weights are float64, which rounds those past 2^53");
      graphs.add(name, source,
                 merged(as_graph(element), {dataset_.source.file, source}, task_.summary()));
    } else {
      task_.summary().left_out(Code::NoPlace, source,
                               "a loom's graphs are matrices of real numbers");
    }
  }
  return {attributes_.members(), arrays_, graphs.members()};
}

}  // namespace adata::loom
