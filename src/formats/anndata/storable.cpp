#include "formats/anndata/storable.hpp"

#include <fmt/format.h>

#include <map>

#include "adata/dataset.hpp"
#include "adata/error.hpp"
#include "adata/views.hpp"
#include "core/text.hpp"
#include "formats/names.hpp"
#include "model/algorithms/compare.hpp"
#include "model/columns.hpp"
#include "store/hdf5/hdf5.hpp"

namespace adata::anndata {
namespace {

/// Why anndata refuses this member of an aligned slot, or nothing. `axis` names its rows.
std::optional<std::string> fault_of(const Element& element, const Table& axis, Task& task) {
  if (element.as<Null>() != nullptr || element.as<Categorical>() != nullptr ||
      element.as<Nullable>() != nullptr)
    return fmt::format("anndata refuses {} there", describe_kind(element));
  const auto* table = element.as<Table>();
  if (table == nullptr || table->index == axis.index ||
      names::same_as_text(table->index, axis.index, task))
    return std::nullopt;
  return "anndata refuses a dataframe there whose rows have other names";
}

/// Unites repeated categories, and makes a category of NaN a missing value.
void mend_categories(const std::string& path, Categorical& column, Summary& summary) {
  const Nullable categories = as_nullable(column.categories);
  const Values is_nan = categories.missing->read_all();
  if (all_zero(is_nan.bytes()) && count_repeats(*column.categories) == 0) return;

  const Values all = column.categories->read_all();
  const Values names = to_text(all);
  std::map<std::string, std::int64_t> codes;
  std::vector<std::int64_t> kept;
  std::vector<std::int64_t> new_codes(all.size(), -1);
  for (Index i = 0; i < all.size(); ++i) {
    if (is_nan.as<std::uint8_t>()[i] != 0) continue;
    const auto [known, is_new] = codes.emplace(names.strings()[i], std::ssize(kept));
    if (is_new) kept.push_back(i);
    new_codes[i] = known->second;
  }
  column = {recoded(column.codes, std::move(new_codes), std::ssize(kept)),
            in_memory(gather(all, kept)), column.ordered};
  summary.warn(Code::Encoding, path,
               "anndata refuses its categories, so repeated ones are united, and NaN is missing");
}

/// Moves to uns whatever layers, obsm and the other aligned slots may not hold.
void mend_slots(Dataset& dataset, Task& task) {
  const auto mend = [&](const std::string& slot, Mapping& members, const Table& axis) {
    for (const std::string& name : members.names()) {
      const std::string path = join_path(slot, name);
      const std::optional<std::string> fault = fault_of(*members.find(name), axis, task);
      if (!fault) continue;
      const std::string key = dataset.uns.free_name(replace_all(path, '/', '_'));
      dataset.uns.set(key, members.take(name).value());
      task.summary().renamed(path, "uns/" + key, *fault);
    }
  };
  for (const MappingSlot& slot : kMappingSlots) {
    if (slot.name != "uns")
      mend(std::string(slot.name), dataset.*slot.member,
           slot.name.starts_with("var") ? dataset.var : dataset.obs);
  }
  if (dataset.raw) mend("raw/varm", dataset.raw->varm, dataset.raw->var);
}

bool none_reserved(const std::string& /*name*/) { return false; }

class Rewriter {
 public:
  Rewriter(const StoreRules& rules, Task& task)
      : rules_(rules), task_(task), summary_(task.summary()) {}

  void rewrite(const std::string& path, Mapping& mapping) const {
    rename_members(path, mapping, none_reserved);
    rewrite_members(path, mapping);
  }

  void rewrite(const std::string& path, Table& table) const {
    // The index is stored among the columns, so the two share one namespace.
    if (!table.index_name.empty() && rules_.name_for(table.index_name) != table.index_name) {
      summary_.renamed(join_path(path, table.index_name), rules_.name_for(table.index_name),
                       kUnstorable);
      table.index_name = rules_.name_for(table.index_name);
    }
    if (column_differs_from_index(table)) {
      summary_.left_out(Code::NameTaken, path,
                        "the index's name, " + table.index_name + ", as another column has it");
      table.index_name.clear();
    }
    rename_members(path, table.columns, [&](const std::string& name) {
      return name == "_index" || (name == table.index_name && !table.columns.contains(name));
    });
    rewrite_members(path, table.columns);
    rename_members(path, table.unlisted, [&](const std::string& name) {
      return name == "_index" || name == table.index_name || table.columns.contains(name);
    });
    rewrite_members(path, table.unlisted);
  }

 private:
  static constexpr const char* kUnstorable = "the name cannot be stored";

  bool column_differs_from_index(const Table& table) const {
    if (table.index_name.empty() || !table.columns.contains(table.index_name)) return false;
    return !same_values(*table.columns.find(table.index_name), table.index, task_);
  }

  /// Names that need no change keep theirs; the others yield to them.
  template <class T>
  void rename_members(const std::string& path, Named<T>& members,
                      const std::function<bool(const std::string&)>& reserved) const {
    Named<T> renamed;
    for (auto& [name, value] : members) {
      std::string stored = rules_.name_for(name);
      if (stored != name || reserved(name)) {
        stored = unique_name(stored, [&](const std::string& candidate) {
          return reserved(candidate) || members.contains(candidate) || renamed.contains(candidate);
        });
        summary_.renamed(join_path(path, name), stored, kUnstorable);
      }
      renamed.set(stored, std::move(value));
    }
    members = std::move(renamed);
    if (rules_.names_are_files) warn_of_case_clashes(path, members.names());
  }

  void warn_of_case_clashes(const std::string& path, const std::vector<std::string>& names) const {
    std::map<std::string, std::string> first_spelling;
    for (const std::string& name : names) {
      const auto [first, is_new] = first_spelling.emplace(lower_case(name), name);
      if (is_new) continue;
      summary_.warn(Code::NameTaken, join_path(path, name),
                    "differs from " + first->second +
                        " only in case: do not copy the folder to macOS or Windows");
    }
  }

  void rewrite(const std::string& path, Records& records) const {
    if (rules_.limited_records && hdf5_type_bytes(records) > kMostHdf5TypeBytes) {
      throw Error(Code::Limit, {{}, path}, "has more fields than HDF5 can hold in one record",
                  "Write Zarr");
    }
    if (!rules_.flat_record_fields) return;
    Named<ArrayPtr> flat;
    for (const auto& [name, field] : records.fields) {
      const Box inner =
          whole({field->shape().begin() + std::ssize(records.shape), field->shape().end()});
      if (inner.count.empty()) {
        flat.set(name, field);
        continue;
      }
      for (Index i = 0; i < volume(inner.count); ++i) {
        flat.set(records.fields.free_name(name + "_" + std::to_string(i)),
                 at_last_axes(field, position_in(inner, i)));
      }
      summary_.renamed(join_path(path, name), name + "_0 and so on",
                       "Zarr's readers take one value a field");
    }
    records.fields = std::move(flat);
  }

  void rewrite_members(const std::string& path, Mapping& members) const {
    Mapping kept;
    for (auto& [name, element] : members) {
      const std::string member = join_path(path, name);
      if (const auto* none = element.as<Null>();
          none != nullptr && !none->encoded && !rules_.keeps_none) {
        summary_.left_out(Code::NoPlace, member,
                          "it is None, which anndata before 0.12 cannot read");
        continue;
      }
      if (auto* mapping = element.as<Mapping>()) rewrite(member, *mapping);
      if (auto* table = element.as<Table>()) rewrite(member, *table);
      if (auto* opaque = element.as<Opaque>()) rewrite(member, *opaque);
      if (auto* records = element.as<Records>()) rewrite(member, *records);
      if (element.as<Opaque>() != nullptr)
        summary_.info(Code::Unsupported, member,
                      "its encoding is unknown, so it is copied as it is");
      rewrite_nullable_text(member, element);
      if (auto* column = element.as<Categorical>()) mend_categories(member, *column, summary_);
      kept.set(name, std::move(element));
    }
    members = std::move(kept);
  }

  void rewrite(const std::string& path, Opaque& opaque) const {
    if (auto* records = std::get_if<Records>(&opaque.content)) rewrite(path, *records);
    auto* members = std::get_if<Named<Opaque>>(&opaque.content);
    if (members == nullptr) return;
    rename_members(path, *members, none_reserved);
    for (auto& [name, member] : *members) rewrite(join_path(path, name), member);
  }

  void rewrite_nullable_text(const std::string& path, Element& element) const {
    const auto* column = element.as<Nullable>();
    if (column == nullptr || column->values->dtype() != DType::String ||
        column->string_dtype != StringDtype::None)
      return;
    if (count_missing(element) == 0) {
      element = ArrayPtr(column->values);
      return;
    }
    element = as_categorical(*column);
    summary_.info(Code::Retyped, path, "text with missing values is stored as a categorical");
  }

  const StoreRules& rules_;
  Task& task_;
  Summary& summary_;
};

}  // namespace

void make_storable(Dataset& dataset, const StoreRules& rules, Task& task) {
  rename_unfit_graphs(dataset, task.summary());
  mend_slots(dataset, task);
  const Rewriter rewriter(rules, task);
  rewriter.rewrite("obs", dataset.obs);
  rewriter.rewrite("var", dataset.var);
  for (const MappingSlot& slot : kMappingSlots) {
    rewriter.rewrite(std::string(slot.name), dataset.*slot.member);
  }
  if (dataset.raw) {
    rewriter.rewrite("raw/var", dataset.raw->var);
    rewriter.rewrite("raw/varm", dataset.raw->varm);
  }
}

void rename_unfit_graphs(Dataset& dataset, Summary& summary) {
  const Element* stored = dataset.uns.find("neighbors");
  if (stored != nullptr &&
      (stored->as<Null>() != nullptr || (shape_of(*stored) == Shape() && !text_of(*stored)))) {
    const std::string key = dataset.uns.free_name("neighbors");
    summary.violation(Code::Encoding, "uns/neighbors",
                      "is a single value, which makes anndata refuse the file");
    summary.renamed("uns/neighbors", "uns/" + key, "anndata refuses a single value there");
    dataset.uns.set(key, dataset.uns.take("neighbors").value());
  }
  if (find_as<Mapping>(dataset.uns, "neighbors") == nullptr) return;
  Mapping& neighbours = mapping_at(dataset.uns, "neighbors");
  for (const std::string name : {"distances", "connectivities"}) {
    const Element* graph = neighbours.find(name);
    const Shape shape = graph != nullptr && graph->as<Table>() == nullptr
                            ? shape_of(*graph).value_or(Shape())
                            : Shape();
    if (shape.size() != 2 || shape == Shape(2, dataset.obs.length())) continue;
    const std::string problem = fmt::format("is a graph of {} for {}", describe(shape),
                                            counted(dataset.obs.length(), "cell"));
    summary.violation(Code::Encoding, "uns/neighbors/" + name,
                      problem + ", which makes anndata refuse the file");
    const std::string key = neighbours.free_name(name + "_of_other_cells");
    neighbours.set(key, neighbours.take(name).value());
    summary.renamed("uns/neighbors/" + name, "uns/neighbors/" + key,
                    "it " + problem + ", which anndata refuses");
  }
}

}  // namespace adata::anndata
