#include <algorithm>

#include "core/text.hpp"
#include "formats/loom/axis_names.hpp"
#include "formats/loom/loom.hpp"
#include "formats/loom/scope/scope.hpp"
#include "formats/names.hpp"
#include "formats/pairing.hpp"

namespace adata::loom {
namespace {

/// The columns of `table` under which the loom writer may have put the names of `other`.
std::vector<std::string> name_columns(const Table& table, const Table& other) {
  std::vector<std::string> names = table.columns.names();
  std::erase_if(names, [&](const std::string& name) {
    return name != other.index_name && std::ranges::count(kAddedNames, name) == 0;
  });
  return names;
}

/// Whether `name` is `base`, perhaps with the suffix that a taken name gets.
bool is_called(const std::string& name, const std::string& base) {
  return name == base ||
         (name.starts_with(base + "_") && name.size() > base.size() + 1 &&
          name.find_first_not_of("0123456789", base.size() + 1) == std::string::npos);
}

/// Reads a loom again if other attributes than the usual ones give it the names that `other` has.
void read_by_names_of(const Dataset& other, Pairing::Side& loom, Pairing& pairing) {
  Task& task = pairing.task;
  ReadOptions& options = loom.input.options;
  bool changed = false;
  for (const AxisNames& axis : {kCells, kGenes}) {
    const Table& own = loom.dataset.*axis.table_slot;
    const Table& wanted = other.*axis.table_slot;
    const std::vector<std::string> columns = name_columns(own, wanted);
    if (columns.empty() || names::same_as_text(own.index, wanted.index, task)) continue;
    const auto found = std::ranges::find_if(columns, [&](const std::string& name) {
      return names::same_as_text(*own.columns.find(name), wanted.index, task);
    });
    if (found == columns.end()) continue;
    options.loom.*axis.names_attribute = *found;
    changed = true;
    pairing.changes_of_form.push_back(
        {axis.table,
         "the names are the loom's " + *found + ", where a reader takes its " + own.index_name});
  }
  if (!options.loom.var_names_attribute.empty()) options.gene_names.reset();
  if (changed) loom.dataset = pairing.open(loom.input, task);
}

/// Sets aside the name attributes, such as an added `Gene`, that only `own` has and that repeat an
/// index or a column of `other`.
void set_aside_repeated_names(Dataset& own, const Dataset& other, Pairing& pairing) {
  Task& task = pairing.task;
  for (const AxisNames& axis : {kCells, kGenes}) {
    Table& table = own.*axis.table_slot;
    const Table& others = other.*axis.table_slot;
    for (const std::string& name : name_columns(table, others)) {
      if (others.columns.contains(name)) continue;
      const Element& column = *table.columns.find(name);
      const bool is_index = names::same_as_text(column, others.index, task);
      const auto twin =
          is_index ? others.columns.end()
                   : std::ranges::find_if(others.columns, [&](const Mapping::Entry& entry) {
                       return table.columns.contains(entry.name) &&
                              names::same_as_text(column, entry.value, task);
                     });
      if (!is_index && twin == others.columns.end()) continue;
      pairing.changes_of_form.push_back(
          {join_path(axis.table, name),
           "only in one, where it repeats " + (is_index ? "the names" : twin->name)});
      table.columns.take(name);
    }
  }
}

/// The reader makes a displaced main matrix the layer `matrix`, and the writer a displaced X the
/// layer `X`.
std::vector<std::string> displaced_layers(const Dataset& loom, const Dataset& other) {
  std::vector<std::string> displaced;
  for (const char* base : {"X", "matrix"}) {
    for (const auto& layer : loom.layers) {
      if (is_called(layer.name, base) && !other.layers.contains(layer.name))
        displaced.push_back(layer.name);
    }
  }
  return displaced;
}

/// A reader takes a loom's layer `spliced` for X, even if X was written as the main matrix. This
/// gives the loom the X that corresponds to that of `other`.
void pair_matrices(Dataset& loom, const Dataset& other, Pairing& pairing) {
  std::vector<std::string> displaced = displaced_layers(loom, other);
  if (displaced.empty() || !loom.x || !other.x || !dtype_of(*other.x)) return;

  const auto equal = [&](const Element& a, const Element& b) {
    if (identity_of(a) == identity_of(b) || pairing.equal_matrices.has(a, b)) return true;
    if (shape_of(a) != shape_of(b) || first_difference(a, b, pairing.tolerance, pairing.task))
      return false;
    pairing.equal_matrices.add(a, b);
    return true;
  };
  // In the order of the files, as the comparison will ask.
  const auto equals_other_x = [&](const Element& matrix) {
    return &loom == &pairing.first.dataset ? equal(matrix, *other.x) : equal(*other.x, matrix);
  };
  const auto repeats_a_paired_layer = [&](const Element& matrix) {
    return std::ranges::any_of(loom.layers, [&](const Mapping::Entry& layer) {
      return other.layers.contains(layer.name) && equal(matrix, layer.value);
    });
  };
  if (!equals_other_x(*loom.x) && repeats_a_paired_layer(*loom.x)) {
    const auto twin = std::ranges::find_if(loom.layers, [&](const Mapping::Entry& layer) {
      return other.layers.contains(layer.name) && equals_other_x(layer.value);
    });
    // The other's X is one of the shared layers only if the loom was written with `layer`, and the
    // main matrix then repeats a shared layer too.
    const bool is_paired =
        twin != loom.layers.end() && repeats_a_paired_layer(*loom.layers.find(displaced.front()));
    const std::string name = is_paired ? twin->name : displaced.front();
    loom.x = *loom.layers.find(name);
    pairing.changes_of_form.push_back(
        {"X", "is what a reader of the loom takes for layers/" + name});
    if (!is_paired) {
      loom.layers.take(name);
      displaced.erase(displaced.begin());
    }
  }
  for (const std::string& name : displaced) {
    if (!repeats_a_paired_layer(*loom.layers.find(name))) continue;
    loom.layers.take(name);
    pairing.changes_of_form.push_back(
        {"layers/" + name, "only in the loom, where it repeats another layer"});
  }
}

/// A loom has no uns, only globals, and the spec version among those is no content.
void move_globals_to_uns(Dataset& dataset) {
  if (find_as<Mapping>(dataset.uns, "loom") == nullptr) return;
  Mapping from_loom = mapping_at(dataset.uns, "loom");
  dataset.uns.take("loom");
  Mapping& globals = mapping_at(from_loom, "attrs");
  globals.take("LOOM_SPEC_VERSION");
  for (const std::string& name : globals.names()) {
    if (!dataset.uns.contains(name)) dataset.uns.set(name, globals.take(name).value());
  }
  if (globals.empty()) from_loom.take("attrs");
  if (!from_loom.empty()) dataset.uns.set("loom", std::move(from_loom));
}

}  // namespace

void pair_up(Pairing& pairing) {
  if (pairing.second.format == &kLoom) {
    read_by_names_of(pairing.first.dataset, pairing.second, pairing);
  } else if (pairing.first.format == &kLoom) {
    read_by_names_of(pairing.second.dataset, pairing.first, pairing);
  }
  const bool any_was_a_loom =
      pairing.first.dataset.uns.contains("loom") || pairing.second.dataset.uns.contains("loom");
  for (const auto& [own, other] : pairing.both_ways()) {
    if (any_was_a_loom) set_aside_repeated_names(own.dataset, other.dataset, pairing);
    if (own.format == &kLoom) pair_matrices(own.dataset, other.dataset, pairing);
    move_globals_to_uns(own.dataset);
  }
  scope::pair_records(pairing);
}

}  // namespace adata::loom
