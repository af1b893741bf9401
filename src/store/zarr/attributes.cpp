#include "adata/store/zarr/attributes.hpp"

#include <algorithm>

#include "adata/model/array_views.hpp"

namespace adata::zarr {
namespace {

Values values_of(const Json& list) {
  const auto all = [&](bool (Json::*is_kind)() const noexcept) {
    return std::all_of(list.begin(), list.end(),
                       [&](const Json& item) { return (item.*is_kind)(); });
  };
  if (all(&Json::is_string)) return Values(list.get<std::vector<std::string>>());
  if (all(&Json::is_number_integer))
    return Values::of(DType::Int64, list.get<std::vector<std::int64_t>>());
  if (all(&Json::is_number)) return Values::of(DType::Float64, list.get<std::vector<double>>());
  if (!all(&Json::is_boolean))
    throw Unsupported("is nested JSON, which HDF5 attributes cannot hold");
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

Stored attribute_from_json(const Json& value) {
  if (value.is_null()) return {};
  const Shape shape = value.is_array() ? Shape{static_cast<Index>(value.size())} : Shape{};
  const Values values = values_of(value.is_array() ? value : Json::array({value}));
  return {Stored::Kind::Simple, shape, {{"", in_memory(values, shape)}}};
}

Json attributes_json(const Attributes& attributes) {
  Json object = Json::object();
  for (const auto& [name, array] : attributes) {
    const Json flat = flat_json(array->read_all());
    auto next = flat.cbegin();
    object[name] = nested(array->shape(), next);
  }
  return object;
}

}  // namespace adata::zarr
