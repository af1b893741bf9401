#include "provenance/snapshot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/text.hpp"

namespace adata {
namespace {

/// smftools takes its snapshot in memory, before anndata turns text into categories.
bool same_dtype(const Json& recorded, const Json& live) {
  const auto is_text = [](const Json& dtype) {
    return dtype == "object" || dtype == "str" || dtype == "string" || dtype == "category";
  };
  return recorded == live || (is_text(recorded) && is_text(live));
}

std::string describe_entry(const Json& entry) {
  const Json& dtype = member_of(entry, "dtype");
  const Json& shape = member_of(entry, "shape");
  return (dtype.is_string() ? dtype.get<std::string>() : "?") +
         (shape.is_null() ? "" : " " + json_text(shape));
}

/// In the form of the other slots, less the provenance itself, which is written after its snapshot.
Json uns_as_slot(const Json& snapshot) {
  Json slot = Json::object();
  for (const Json& key : member_of(snapshot, "uns_keys")) {
    if (key.is_string() && key != "smftools" && key != "smftools_json")
      slot[key.get<std::string>()] = Json::object();
  }
  return slot;
}

void compare_slot(const std::string& slot, const Json& recorded, const Json& live,
                  Summary& summary) {
  for (const auto& item : recorded.items()) {
    const std::string path = join_path(slot, item.key());
    const Json& now = member_of(live, item.key());
    const Json& shape = member_of(item.value(), "shape");
    if (now.is_null()) {
      summary.warn(Code::Missing, path, "is in the recorded snapshot, but no longer in the file");
    } else if (!same_dtype(member_of(item.value(), "dtype"), member_of(now, "dtype")) ||
               (!shape.is_null() && shape != member_of(now, "shape"))) {
      summary.warn(Code::Mismatch, path,
                   fmt::format("is {}, but the recorded snapshot has {}", describe_entry(now),
                               describe_entry(item.value())));
    }
  }
  for (const auto& item : live.items()) {
    if (!recorded.contains(item.key()))
      summary.warn(Code::Mismatch, join_path(slot, item.key()), "is not in the recorded snapshot");
  }
}

/// pandas marks its nullable types with capitals.
std::string nullable_name(DType dtype) {
  if (dtype == DType::Bool) return "boolean";
  std::string name(name_of(dtype));
  if (is_unsigned(dtype)) return name.replace(0, 2, "UI");
  return is_signed(dtype) ? name.replace(0, 1, "I") : name;
}

}  // namespace

const Mapping& members_of(const Dataset& dataset, std::string_view slot) {
  if (slot == "obs") return dataset.obs.columns;
  if (slot == "var") return dataset.var.columns;
  return dataset.*std::ranges::find(kMappingSlots, slot, &MappingSlot::name)->member;
}

Json snapshot_of(const Dataset& dataset) {
  Json snapshot = Json::object();
  for (const std::string_view slot : kSlots) {
    if (slot == "uns") continue;
    Json& entries = snapshot[slot] = Json::object();
    for (const auto& [name, element] : members_of(dataset, slot)) {
      Json& entry = entries[name] = {{"dtype", live_dtype(element)}};
      const std::optional<Shape> shape = shape_of(element);
      if (shape && slot != "obs" && slot != "var") entry["shape"] = *shape;
    }
  }
  std::vector<std::string> keys = dataset.uns.names();
  std::ranges::sort(keys);
  snapshot["uns_keys"] = keys;
  return snapshot;
}

void compare_with_snapshot(const Dataset& dataset, const Json& recorded, Summary& summary) {
  const Json live = snapshot_of(dataset);
  for (const auto& slot : live.items()) {
    const Json& before = member_of(recorded, slot.key());
    if (before.is_object() && slot.value().is_object())
      compare_slot(slot.key(), before, slot.value(), summary);
  }
  if (recorded.contains("uns_keys"))
    compare_slot("uns", uns_as_slot(recorded), uns_as_slot(live), summary);
}

std::optional<std::string> registry_dtype(const std::string& written) {
  constexpr std::array<std::string_view, 9> kFamilies{
      "float", "int", "category", "mapping", "dataframe", "records", "unknown", "none", "any"};
  const Named<std::string> synonyms{{"str", "string"},           {"object", "string"},
                                    {"boolean", "bool"},         {"integer", "int"},
                                    {"categorical", "category"}, {"dict", "mapping"}};
  const std::string name = lower_case(written);
  if (const std::string* standard = synonyms.find(name)) return *standard;
  return dtype_named(name) || std::ranges::count(kFamilies, name) > 0 ? std::optional(name)
                                                                      : std::nullopt;
}

std::string live_dtype(const Element& element) {
  if (const auto dtype = dtype_of(element))
    return dtype == DType::String ? "object" : std::string(name_of(*dtype));
  if (const auto* wide = element.as<WideSparse>()) return live_dtype(wide->values);
  if (const auto* nullable = element.as<Nullable>())
    return nullable_name(nullable->values->dtype());
  if (element.as<Categorical>() != nullptr) return "category";
  if (element.as<Table>() != nullptr) return "dataframe";
  if (element.as<Mapping>() != nullptr) return "mapping";
  if (element.as<Records>() != nullptr) return "records";
  return element.as<Null>() != nullptr ? "none" : "unknown";
}

bool has_dtype(const Element& element, const std::string& dtype) {
  const std::string live = registry_dtype(live_dtype(element)).value();
  if (dtype == "any" || dtype == live) return true;
  // anndata turns repetitive text into categories whenever it saves.
  const auto* categorical = element.as<Categorical>();
  if (dtype == "string")
    return categorical != nullptr && categorical->categories->dtype() == DType::String;
  const DType number = dtype_named(live).value_or(DType::String);
  return (dtype == "float" && is_float(number)) || (dtype == "int" && is_integer(number));
}

}  // namespace adata
