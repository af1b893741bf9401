#include "provenance/dtypes.hpp"

#include <algorithm>
#include <array>
#include "core/text.hpp"

namespace adata {
namespace {

/// pandas marks its nullable types with capitals.
std::string nullable_name(DType dtype) {
  if (dtype == DType::Bool) return "boolean";
  std::string name(name_of(dtype));
  if (is_unsigned(dtype)) return name.replace(0, 2, "UI");
  return is_signed(dtype) ? name.replace(0, 1, "I") : name;
}

}  // namespace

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
