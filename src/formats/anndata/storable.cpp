#include "adata/formats/anndata/storable.hpp"

#include "adata/model/columns.hpp"

namespace adata::anndata {
namespace {

class Rewriter {
 public:
  Rewriter(NameRule name_for, Report& report) : name_for_(name_for), report_(report) {}

  void rewrite(const std::string& path, Mapping& mapping) const {
    rename_members(path, mapping, {});
    rewrite_members(path, mapping);
  }

  void rewrite(const std::string& path, Table& table) const {
    // The index is stored among the columns, so the two share one namespace.
    if (!table.index_name.empty() && name_for_(table.index_name) != table.index_name) {
      report_.renamed(join_path(path, table.index_name), name_for_(table.index_name), kUnstorable);
      table.index_name = name_for_(table.index_name);
    }
    if (column_differs_from_index(table)) {
      report_.left_out(path,
                       "the index's name, " + table.index_name + ", as another column has it");
      table.index_name.clear();
    }
    rename_members(path, table.columns, "_index");
    rewrite_members(path, table.columns);
  }

 private:
  static constexpr const char* kUnstorable = "the name cannot be stored";

  static bool column_differs_from_index(const Table& table) {
    if (table.index_name.empty() || !table.columns.contains(table.index_name)) return false;
    const auto* column = find_as<ArrayPtr>(table.columns, table.index_name);
    return column == nullptr || *column != table.index;
  }

  /// Names that need no change keep theirs; the others yield to them.
  template <class T>
  void rename_members(const std::string& path, Named<T>& members, std::string_view reserved) const {
    Named<T> renamed;
    for (auto& [name, value] : members) {
      std::string stored = name_for_(name);
      if (stored != name || name == reserved) {
        stored = unique_name(stored, [&](const std::string& candidate) {
          return candidate == reserved || members.contains(candidate) ||
                 renamed.contains(candidate);
        });
        report_.renamed(join_path(path, name), stored, kUnstorable);
      }
      renamed.set(stored, std::move(value));
    }
    members = std::move(renamed);
  }

  void rewrite_members(const std::string& path, Mapping& members) const {
    Mapping kept;
    for (auto& [name, element] : members) {
      const std::string member = join_path(path, name);
      if (element.as<Null>() != nullptr) {
        report_.left_out(member, "it is None, which anndata before 0.12 cannot read");
        continue;
      }
      if (auto* mapping = element.as<Mapping>()) rewrite(member, *mapping);
      if (auto* table = element.as<Table>()) rewrite(member, *table);
      if (auto* opaque = element.as<Opaque>()) rewrite(member, *opaque);
      rewrite_nullable_text(member, element);
      kept.set(name, std::move(element));
    }
    members = std::move(kept);
  }

  void rewrite(const std::string& path, Opaque& opaque) const {
    auto* members = std::get_if<Named<Opaque>>(&opaque.content);
    if (members == nullptr) return;
    rename_members(path, *members, {});
    for (auto& [name, member] : *members) rewrite(join_path(path, name), member);
  }

  void rewrite_nullable_text(const std::string& path, Element& element) const {
    const auto* column = element.as<Nullable>();
    if (column == nullptr || column->values->dtype() != DType::String) return;
    if (count_missing(element) == 0) {
      element = ArrayPtr(column->values);
      return;
    }
    element = as_categorical(*column);
    report_.info(path, "text with missing values is stored as a categorical");
  }

  NameRule name_for_;
  Report& report_;
};

}  // namespace

void make_storable(Dataset& dataset, NameRule name_for, Report& report) {
  const Rewriter rewriter(name_for, report);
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

}  // namespace adata::anndata
