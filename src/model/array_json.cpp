#include "model/array_json.hpp"

#include <algorithm>

#include "adata/views.hpp"

namespace adata {
namespace {

std::optional<Values> values_of(const Json& list) {
  const auto all = [&](bool (Json::*is_kind)() const noexcept) {
    return std::all_of(list.begin(), list.end(),
                       [&](const Json& item) { return (item.*is_kind)(); });
  };
  if (all(&Json::is_string)) return Values(list.get<std::vector<std::string>>());
  if (all(&Json::is_number_integer))
    return Values::of(DType::Int64, list.get<std::vector<std::int64_t>>());
  if (all(&Json::is_number)) return Values::of(DType::Float64, list.get<std::vector<double>>());
  if (!all(&Json::is_boolean)) return std::nullopt;
  const auto truths = list.get<std::vector<bool>>();
  return Values::of(DType::Bool, std::vector<std::uint8_t>(truths.begin(), truths.end()));
}

Json flat_json(const Values& values) {
  if (values.dtype() == DType::Float16) return flat_json(cast(values, DType::Float32));
  if (!is_real(values.dtype())) return to_text(values).strings();
  return with_real_type(values.dtype(), [&]<class T>(T) {
    Json list = Json::array();
    for (const T number : values.as<T>()) {
      list.push_back(values.dtype() == DType::Bool ? Json(number != 0) : Json(number));
    }
    return list;
  });
}

Json nested(std::span<const Index> shape, Json::const_iterator& next) {
  if (shape.empty()) return *next++;
  Json list = Json::array();
  for (Index i = 0; i < shape.front(); ++i) list.push_back(nested(shape.subspan(1), next));
  return list;
}

}  // namespace

ArrayPtr array_from_json(const Json& value) {
  const std::optional<Values> values = values_of(value.is_array() ? value : Json::array({value}));
  if (!values) return nullptr;
  return value.is_array() ? in_memory(*values) : in_memory(*values, {});
}

Json json_from_array(const Array& array) {
  const Json flat = flat_json(array.read_all());
  auto next = flat.cbegin();
  return nested(array.shape(), next);
}

}  // namespace adata
