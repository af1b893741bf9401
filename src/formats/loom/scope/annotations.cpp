#include "formats/loom/scope/annotations.hpp"

#include <algorithm>

#include "adata/views.hpp"
#include "model/columns.hpp"

namespace adata::scope {
namespace {

/// The size of SCope's palette.
constexpr std::size_t kMostValues = 245;

/// Values come in their old order, then in that of the categories, then sorted.
Json describe_annotation(const std::string& name, std::set<std::string> values,
                         const Categorical* categorical, const Json& old, Summary& summary) {
  Json listed = Json::array();
  Json colours = Json::array();
  const Json& old_values = member_of(old, "values");
  const Json& old_colours = member_of(old, "colors");
  for (std::size_t i = 0; old_values.is_array() && i < old_values.size(); ++i) {
    if (values.erase(as_text(old_values[i])) == 0) continue;
    listed.push_back(as_text(old_values[i]));
    if (old_colours.is_array() && i < old_colours.size()) colours.push_back(old_colours[i]);
  }
  if (categorical != nullptr) {
    for (const std::string& category : read_texts(categorical->categories)) {
      if (values.erase(category) > 0) listed.push_back(category);
    }
  }
  for (const std::string& value : values) listed.push_back(value);

  Json entry{{"name", name}, {"values", listed}};
  if (colours.size() == listed.size()) {
    entry["colors"] = std::move(colours);
  } else if (!old_colours.empty()) {
    summary.left_out(Code::PartlyKept, "obs/" + name,
                     "only its colours in SCope, as some values have none");
  }
  return entry;
}

bool is_metric(const Array& values, const Categorical* categorical) {
  return is_real(values.dtype()) && values.dtype() != DType::Bool && categorical == nullptr;
}

Named<Json> by_name(const Json& metadata, const char* key) {
  Named<Json> entries;
  for (const Json& entry : objects_in(metadata, key))
    entries.set(as_text(member_of(entry, "name")), entry);
  return entries;
}

/// The entries that were listed before, in that order, and then the new ones.
Json in_old_order(Named<Json> entries, const Named<Json>& old) {
  Json list = Json::array();
  for (const auto& earlier : old) {
    if (auto entry = entries.take(earlier.name)) list.push_back(std::move(*entry));
  }
  for (const auto& entry : entries) list.push_back(entry.value);
  return list;
}

}  // namespace

std::set<std::string> distinct_values(const ArrayPtr& attribute, std::size_t most) {
  std::set<std::string> values;
  for_each_block(*to_text(attribute), [&](Range, const Values& block) {
    for (const std::string& value : block.strings()) {
      if (values.size() <= most) values.insert(value);
    }
  });
  return values;
}

Mapping with_safe_annotation_names(const Mapping& columns, Json& metadata, Summary& summary) {
  const Named<Json> old_annotations = by_name(metadata, "annotations");
  Mapping renamed;
  for (const auto& [name, column] : columns) {
    const ArrayPtr values = name.starts_with(kClusteringPrefix) ? as_plain_array(column) : nullptr;
    const bool was_listed = old_annotations.contains(name);
    if (!values || (is_metric(*values, column.as<Categorical>()) && !was_listed)) {
      renamed.set(name, column);
      continue;
    }
    const std::string safe = unique_name("c" + name.substr(1), [&](const std::string& candidate) {
      return columns.contains(candidate) || renamed.contains(candidate);
    });
    renamed.set(safe, column);
    summary.renamed("obs/" + name, "col_attrs/" + safe,
                    "SCope would take it for one of its clusterings");
    if (!was_listed) continue;
    for (Json& entry : metadata["annotations"]) {
      if (as_text(member_of(entry, "name")) == name) entry["name"] = safe;
    }
  }
  return renamed;
}

void list_metrics_and_annotations(const Named<ArrayPtr>& attributes, const Mapping& columns,
                                  Json& metadata, Summary& summary) {
  const Named<Json> old_metrics = by_name(metadata, "metrics");
  const Named<Json> old_annotations = by_name(metadata, "annotations");
  Named<Json> metrics;
  Named<Json> annotations;
  for (const auto& [name, attribute] : attributes) {
    const auto* categorical = find_as<Categorical>(columns, name);
    const Json* old = old_annotations.find(name);
    const bool is_number = is_metric(*attribute, categorical);
    if (is_number && (old == nullptr || old_metrics.contains(name)))
      metrics.set(name, {{"name", name}});
    if (is_number && old == nullptr) continue;

    const std::size_t most =
        std::max(kMostValues, old != nullptr ? member_of(*old, "values").size() : 0);
    // The loom stores booleans as 0 and 1, which is how the server prints them.
    std::set<std::string> values = distinct_values(
        attribute->dtype() == DType::Bool ? cast(attribute, DType::UInt8) : attribute, most);
    if (values.size() > most) {
      summary.info(Code::Viewer, "obs/" + name,
                   "has over 245 values, so SCope does not offer it as an annotation");
    } else {
      annotations.set(name, describe_annotation(name, std::move(values), categorical,
                                                old != nullptr ? *old : Json(), summary));
    }
  }
  for (const auto& earlier : old_annotations) {
    if (attributes.contains(earlier.name) || earlier.name.empty()) continue;
    summary.info(
        Code::Viewer, "uns/scope/metadata",
        "the annotation " + earlier.name + " is no longer listed, as no column has that name");
  }
  metadata["metrics"] = in_old_order(std::move(metrics), old_metrics);
  metadata["annotations"] = in_old_order(std::move(annotations), old_annotations);
}

}  // namespace adata::scope
