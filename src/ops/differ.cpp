#include "ops/differ.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "formats/format.hpp"
#include "formats/modalities.hpp"
#include "model/algorithms/text_difference.hpp"
#include "model/columns.hpp"
#include "runtime/progress.hpp"

namespace adata {
namespace {

bool is_column(const Element& element) {
  return element.as<Categorical>() != nullptr || element.as<Nullable>() != nullptr;
}

/// That of an array, a matrix or a nullable.
std::optional<DType> value_type_of(const Element& element) {
  const auto* nullable = element.as<Nullable>();
  return nullable != nullptr ? nullable->values->dtype() : dtype_of(element);
}

std::string form_of(const Element& element) {
  if (const auto* column = element.as<Categorical>();
      column != nullptr && column->categories->dtype() != DType::String)
    return fmt::format("a categorical of {}", name_of(column->categories->dtype()));
  const auto dtype = value_type_of(element);
  if (!dtype) return std::string(describe_kind(element));
  return fmt::format("{}{}", element.as<Nullable>() != nullptr ? "nullable " : "", name_of(*dtype));
}

/// Text with missing values is written as a categorical unless it has one of pandas' string dtypes.
bool may_stand_for_categorical(const Element& element) {
  const auto* text = element.as<Nullable>();
  return element.as<Categorical>() != nullptr ||
         (text != nullptr && text->values->dtype() == DType::String &&
          text->string_dtype == StringDtype::None);
}

/// Booleans pick rows where numbers count them, and categories have an order and colours.
bool behave_alike(const Element& a, const Element& b, bool categories_count) {
  const auto is_boolean = [](const Element& element) {
    const auto* column = element.as<Categorical>();
    return value_type_of(column != nullptr ? column->categories : element) == DType::Bool;
  };
  if (is_boolean(a) != is_boolean(b)) return false;
  if (!categories_count || (a.as<Categorical>() == nullptr && b.as<Categorical>() == nullptr))
    return true;
  return may_stand_for_categorical(a) && may_stand_for_categorical(b);
}

/// A name that a store cannot hold is also found under the one that a writer would have given it.
template <class T>
std::string partner_of(const std::string& name, const Named<T>& own, const Named<T>& other) {
  if (other.contains(name)) return name;
  for (const Format* format : all_formats()) {
    const std::string base = format->stored_name != nullptr ? format->stored_name(name) : name;
    std::string stored = own.free_name(base);
    if (base != name && other.contains(stored)) return stored;
  }
  return name;
}

Element content_of(const Opaque& opaque) {
  const auto members = [](const Named<Opaque>& named) -> Element {
    Mapping mapping;
    for (const auto& [name, member] : named) mapping.set(name, member);
    return mapping;
  };
  return std::visit(Overloaded{members, [](const auto& values) -> Element { return values; }},
                    opaque.content);
}

struct DiffRules {
  Tolerance tolerance;
  /// Whether a categorical differs from the same values as a plain column.
  bool categories_count = false;
  /// As in Pairing.
  std::set<std::string> json_texts;
  EqualMatrices equal_matrices;
};

/// Compares elements that lie at the same path, and adds what it finds to a Diff.
class Differ {
 public:
  Differ(Diff& result, DiffRules rules, Task& task)
      : result_(result), rules_(std::move(rules)), task_(task) {}

  void compare(const std::string& path, const Element& a, const Element& b) {
    const auto has_values = [](const Element& element) {
      return dtype_of(element) || is_column(element);
    };
    if (rules_.json_texts.contains(path)) {
      const auto first = json_in(a);
      const auto second = json_in(b);
      if (first && second) {
        if (auto where = json_difference(*first, *second)) differs(path, std::move(*where));
        return;
      }
    }
    if (has_values(a) && has_values(b)) return compare_arrays(path, a, b);
    if (a.index() != b.index()) return differs_in(path, "kind", describe_kind(a), describe_kind(b));
    if (const auto* mapping = a.as<Mapping>()) compare_members(path, *mapping, *b.as<Mapping>());
    if (const auto* table = a.as<Table>()) compare_tables(path, *table, *b.as<Table>());
    if (const auto* matrix = a.as<WideSparse>()) compare_wide(path, *matrix, *b.as<WideSparse>());
    if (const auto* records = a.as<Records>())
      compare_members(path, records->fields, b.as<Records>()->fields);
    if (const auto* opaque = a.as<Opaque>()) {
      compare_members(path, opaque->attributes, b.as<Opaque>()->attributes);
      compare(path, content_of(*opaque), content_of(*b.as<Opaque>()));
    }
  }

 private:
  void differs(const std::string& path, std::string how) {
    result_.differences.push_back({path, std::move(how)});
  }

  void differs_in(const std::string& path, const char* what, std::string_view a,
                  std::string_view b) {
    differs(path, fmt::format("{}: {} against {}", what, a, b));
  }

  void changes(const std::string& path, const std::string& a, const std::string& b) {
    if (a != b) result_.changes_of_form.push_back({path, fmt::format("{} against {}", a, b)});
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

  void compare_tables(const std::string& path, const Table& a, const Table& b) {
    if (a.length() != b.length())
      return differs_in(path, "rows", with_commas(a.length()), with_commas(b.length()));
    // anndata turns the names of cells and genes into text, whatever they were stored as.
    const auto index_of = [&](const Table& table) {
      return path.starts_with("uns/") ? typed_index(table) : Element(to_text(table.index));
    };
    Differ(result_, {.categories_count = rules_.categories_count}, task_)
        .compare_arrays(join_path(path, "(index)"), index_of(a), index_of(b));
    changes(path, "index named '" + a.index_name + "'", "index named '" + b.index_name + "'");
    std::vector<std::string> first = a.columns.names();
    std::vector<std::string> second = b.columns.names();
    if (first != second) {
      std::ranges::sort(first);
      std::ranges::sort(second);
      if (first == second)
        result_.changes_of_form.push_back({path, "the columns are in another order"});
    }
    compare_members(path, a.columns, b.columns);
    compare_members(path, a.unlisted, b.unlisted);
  }

  void compare_wide(const std::string& path, const WideSparse& a, const WideSparse& b) {
    if (a.shape != b.shape) return differs_in(path, "shape", describe(a.shape), describe(b.shape));
    task_.progress().begin_step(path, work_in(a));
    const auto agree = [&](SparsePtr WideSparse::*part, const char* what, Tolerance tolerance) {
      const auto at = first_difference(a.*part, b.*part, tolerance, task_);
      if (at)
        differs(path,
                fmt::format("the {} of {} {}: {}", what, a.major == Axis::Rows ? "row" : "column",
                            at->position[0], text_difference(at->first, at->second)));
      return !at;
    };
    if (agree(&WideSparse::indices, "indices", {}) &&
        agree(&WideSparse::values, "values", rules_.tolerance))
      compare_types(path, a.values, b.values);
  }

  void compare_arrays(const std::string& path, const Element& a, const Element& b) {
    if (shape_of(a) != shape_of(b))
      return differs_in(path, "shape", describe(shape_of(a).value()),
                        describe(shape_of(b).value()));
    task_.progress().begin_step(path, work_in(a));
    const bool any_column = is_column(a) || is_column(b);
    if (any_column && (a.as<SparsePtr>() != nullptr || b.as<SparsePtr>() != nullptr))
      return differs_in(path, "kind", describe_kind(a), describe_kind(b));
    const bool equal = any_column ? compare_columns(path, a, b)
                                  : rules_.equal_matrices.has(a, b) ||
                                        compare_values(path, a, b, rules_.tolerance);
    if (!equal) return;
    // X and the layer that it came from are often one matrix.
    if (is_real_matrix(a)) rules_.equal_matrices.add(a, b);
    compare_types(path, a, b);
  }

  void compare_types(const std::string& path, const Element& a, const Element& b) {
    if (!behave_alike(a, b, rules_.categories_count))
      return differs_in(path, "type", form_of(a), form_of(b));
    changes(path, form_of(a), form_of(b));
    // The values are equal, so only stored zeros can make the counts differ.
    const auto entries_of = [](const Element& element) {
      const auto* matrix = element.as<SparsePtr>();
      return matrix != nullptr ? (*matrix)->entries() : std::nullopt;
    };
    if (const auto first = entries_of(a), second = entries_of(b); first && second)
      changes(path, counted(*first, "stored value"), counted(*second, "stored value"));
  }

  /// This and `compare_values` say whether the values are equal. Masks and values are compared
  /// apart, so that no integer passes through a float.
  bool compare_columns(const std::string& path, const Element& a, const Element& b) {
    const Nullable left = as_nullable(a);
    const Nullable right = as_nullable(b);
    if (const auto at = first_difference(left.missing, right.missing, {}, task_)) {
      differs(path, fmt::format("at [{}]: missing only in the {}", fmt::join(at->position, ", "),
                                at->first == "True" ? "first" : "second"));
      return false;
    }
    const auto* first = a.as<Categorical>();
    const auto* second = b.as<Categorical>();
    const bool are_labels = first != nullptr || second != nullptr;
    if (!compare_values(path, left.values, right.values,
                        are_labels ? Tolerance{} : rules_.tolerance))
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
    const auto at = first_difference(a, b, tolerance, task_);
    if (!at) return true;
    const std::string place =
        at->position.empty() ? "" : fmt::format("at [{}]: ", fmt::join(at->position, ", "));
    differs(path, place + text_difference(at->first, at->second));
    return false;
  }

  Diff& result_;
  DiffRules rules_;
  Task& task_;
};

/// What the slots do not show.
void compare_modalities(const Dataset& a, const Dataset& b, Diff& result) {
  if (a.modalities.empty() || b.modalities.empty()) return;
  if (a.shared_axes != b.shared_axes)
    result.differences.push_back({"mod", "the modalities share other axes"});
  const std::vector<std::string> first = modality_names(a);
  const std::vector<std::string> second = modality_names(b);
  if (first != second && std::ranges::is_permutation(first, second))
    result.changes_of_form.push_back({"mod", "the modalities are in another order"});
}

}  // namespace

Diff compare_paired(Pairing& pairing) {
  Diff result{.changes_of_form = pairing.changes_of_form};
  pairing.task.progress().expect(work_in(elements_by_path(pairing.first.dataset)));
  Differ(result, {pairing.tolerance, true, pairing.json_texts, pairing.equal_matrices},
         pairing.task)
      .compare("", slots_of(pairing.first.dataset), slots_of(pairing.second.dataset));
  compare_modalities(pairing.first.dataset, pairing.second.dataset, result);
  return result;
}

bool same_content(const Element& first, const Element& second, Task& task) {
  Diff result;
  Differ(result, {}, task).compare("", first, second);
  return result.is_same();
}

}  // namespace adata
