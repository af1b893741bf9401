#include "adata/ops/diff.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "adata/model/array_views.hpp"
#include "adata/model/columns.hpp"
#include "adata/store/zarr/zarr.hpp"

namespace adata {
namespace {

/// A loom has no uns, only globals, and the spec version among those is no content.
Dataset with_globals_in_uns(Dataset dataset) {
  if (find_as<Mapping>(dataset.uns, "loom") == nullptr) return dataset;
  Mapping from_loom = mapping_at(dataset.uns, "loom");
  dataset.uns.take("loom");
  Mapping& globals = mapping_at(from_loom, "attrs");
  globals.take("LOOM_SPEC_VERSION");
  for (const std::string& name : globals.names()) {
    if (!dataset.uns.contains(name)) dataset.uns.set(name, globals.take(name).value());
  }
  if (globals.empty()) from_loom.take("attrs");
  if (!from_loom.empty()) dataset.uns.set("loom", std::move(from_loom));
  return dataset;
}

bool is_column(const Element& element) {
  return element.as<Categorical>() != nullptr || element.as<Nullable>() != nullptr;
}

std::string form_of(const Element& element) {
  const auto dtype = dtype_of(element);
  if (const auto* nullable = element.as<Nullable>())
    return fmt::format("nullable {}", name_of(nullable->values->dtype()));
  return std::string(dtype ? name_of(*dtype) : describe_kind(element));
}

class Differ {
 public:
  Differ(Tolerance tolerance, Context& context) : tolerance_(tolerance), context_(context) {}

  Diff result;

  void compare_slots(const Dataset& a, const Dataset& b) {
    context_.progress().expect(work_in(elements_by_path(a)));
    compare_members("", slots_of(a), slots_of(b));
  }

  void compare(const std::string& path, const Element& a, const Element& b) {
    const auto has_values = [](const Element& element) {
      return dtype_of(element) || is_column(element);
    };
    if (has_values(a) && has_values(b)) return compare_arrays(path, a, b);
    if (a.index() != b.index())
      return differs_in(path, "kind", std::string(describe_kind(a)), std::string(describe_kind(b)));
    if (const auto* mapping = a.as<Mapping>()) compare_members(path, *mapping, *b.as<Mapping>());
    if (const auto* table = a.as<Table>()) compare_tables(path, *table, *b.as<Table>());
    if (const auto* records = a.as<Records>())
      compare_members(path, records->fields, b.as<Records>()->fields);
    if (const auto* opaque = a.as<Opaque>()) {
      compare_members(path, opaque->attributes, b.as<Opaque>()->attributes);
      compare(path, content_of(*opaque), content_of(*b.as<Opaque>()));
    }
  }

 private:
  void differs(const std::string& path, std::string how) {
    result.differences.push_back({path, std::move(how)});
  }

  void differs_in(const std::string& path, const char* what, const std::string& a,
                  const std::string& b) {
    differs(path, fmt::format("{}: {} against {}", what, a, b));
  }

  void changes(const std::string& path, const std::string& a, const std::string& b) {
    if (a != b) result.changes_of_form.push_back({path, fmt::format("{} against {}", a, b)});
  }

  /// A name that a store cannot hold is also found under the one that a writer would have given it.
  template <class T>
  static std::string partner_of(const std::string& name, const Named<T>& own,
                                const Named<T>& other) {
    if (other.contains(name)) return name;
    for (const std::string& base : {replace_all(name, '/', '_'), zarr_name_for(name)}) {
      std::string stored = own.free_name(base);
      if (base != name && other.contains(stored)) return stored;
    }
    return name;
  }

  template <class T>
  void compare_members(const std::string& path, const Named<T>& a, const Named<T>& b) {
    std::map<std::string, std::string> renamed_in_a;
    for (const auto& member : b) renamed_in_a[partner_of(member.name, b, a)] = member.name;
    std::set<std::string> paired;
    for (const auto& [name, member] : a) {
      const std::string partner =
          renamed_in_a.contains(name) ? renamed_in_a[name] : partner_of(name, a, b);
      if (!b.contains(partner) || !paired.insert(partner).second) {
        differs(join_path(path, name), "only in the first");
        continue;
      }
      changes(join_path(path, name), "named " + name, "named " + partner);
      compare(join_path(path, name), member, *b.find(partner));
    }
    for (const auto& member : b) {
      if (!paired.contains(member.name))
        differs(join_path(path, member.name), "only in the second");
    }
  }

  static Element content_of(const Opaque& opaque) {
    const auto members = [](const Named<Opaque>& named) -> Element {
      Mapping mapping;
      for (const auto& [name, member] : named) mapping.set(name, member);
      return mapping;
    };
    return std::visit(Overloaded{members, [](const auto& values) -> Element { return values; }},
                      opaque.content);
  }

  void compare_tables(const std::string& path, const Table& a, const Table& b) {
    if (a.length() != b.length())
      return differs_in(path, "rows", with_commas(a.length()), with_commas(b.length()));
    compare_values(join_path(path, "(index)"), to_text(a.index), to_text(b.index), {});
    changes(path, "index named '" + a.index_name + "'", "index named '" + b.index_name + "'");
    const std::vector<std::string> names = a.columns.names();
    if (names != b.columns.names() && std::ranges::is_permutation(names, b.columns.names())) {
      result.changes_of_form.push_back({path, "the columns are in another order"});
    }
    compare_members(path, a.columns, b.columns);
    compare_members(path, a.unlisted, b.unlisted);
  }

  void compare_arrays(const std::string& path, const Element& a, const Element& b) {
    if (shape_of(a) != shape_of(b))
      return differs_in(path, "shape", describe(*shape_of(a)), describe(*shape_of(b)));
    context_.progress().begin_step(path, work_in(a));
    const bool any_sparse = a.as<SparsePtr>() != nullptr || b.as<SparsePtr>() != nullptr;
    if (!is_column(a) && !is_column(b)) {
      if (compare_values(path, a, b, tolerance_)) changes(path, form_of(a), form_of(b));
    } else if (any_sparse) {
      differs_in(path, "kind", std::string(describe_kind(a)), std::string(describe_kind(b)));
    } else if (compare_columns(path, a, b)) {
      changes(path, form_of(a), form_of(b));
    }
  }

  /// Masks and values are compared apart, so that no integer passes through a float.
  bool compare_columns(const std::string& path, const Element& a, const Element& b) {
    const Nullable left = as_nullable(a);
    const Nullable right = as_nullable(b);
    if (const auto at = first_difference(left.missing, right.missing, {}, context_)) {
      differs(path, fmt::format("at [{}]: missing only in the {}", fmt::join(at->position, ", "),
                                at->first == "True" ? "first" : "second"));
      return false;
    }
    const auto* first = a.as<Categorical>();
    const auto* second = b.as<Categorical>();
    const bool are_labels = first != nullptr || second != nullptr;
    if (!compare_values(path, left.values, right.values, are_labels ? Tolerance{} : tolerance_))
      return false;
    if (first == nullptr || second == nullptr) return true;
    if (first->ordered != second->ordered) differs(path, "only one is ordered");
    if (first->categories->shape() != second->categories->shape()) {
      differs_in(path, "categories", with_commas(first->categories->length()),
                 with_commas(second->categories->length()));
      return false;
    }
    return compare_values(join_path(path, "(categories)"), first->categories, second->categories,
                          {});
  }

  bool compare_values(const std::string& path, const Element& a, const Element& b,
                      Tolerance tolerance) {
    const auto at = first_difference(a, b, tolerance, context_);
    if (!at) return true;
    const std::string place =
        at->position.empty() ? "" : fmt::format("at [{}]: ", fmt::join(at->position, ", "));
    differs(path, fmt::format("{}{:.100} against {:.100}", place, at->first, at->second));
    return false;
  }

  Tolerance tolerance_;
  Context& context_;
};

/// What a reader left out cannot be compared, so it cannot be called the same. Stray HDF5
/// attributes are no content of an AnnData, though.
void add_unread(const Report& report, const char* which, Diff& result) {
  for (const Note& note : report.notes()) {
    if (note.kind != Note::Kind::LeftOut) continue;
    auto& list = note.message.starts_with("only its attributes") ? result.changes_of_form
                                                                 : result.differences;
    list.push_back({note.element,
                    fmt::format("not read from the {}, so not compared: {}", which, note.message)});
  }
}

}  // namespace

Diff diff(const Input& first, const Input& second, Tolerance tolerance,
          const Resources& resources) {
  // A context each, to keep apart what the two readers report.
  Context first_context(resources);
  Context second_context(resources);
  const Dataset a = with_globals_in_uns(open(first, first_context));
  const Dataset b = with_globals_in_uns(open(second, second_context));
  Differ differ(tolerance, first_context);
  differ.compare_slots(a, b);
  add_unread(first_context.report(), "first", differ.result);
  add_unread(second_context.report(), "second", differ.result);
  return std::move(differ.result);
}

bool same_content(const Element& first, const Element& second, Context& context) {
  Differ differ({}, context);
  differ.compare("", first, second);
  return differ.result.differences.empty();
}

}  // namespace adata
