#include "provenance/uns_json.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "adata/views.hpp"
#include "model/array_json.hpp"

namespace adata {
namespace {

std::string list_key(std::size_t position) { return fmt::format("{:03}", position); }

}  // namespace

Element uns_from_json(const Json& value) {
  if (value.is_null()) return text_scalar("None");
  if (const ArrayPtr array = array_from_json(value)) return array;
  Mapping members;
  for (const auto& item : value.items()) {
    members.set(value.is_array() ? list_key(members.size()) : item.key(),
                uns_from_json(item.value()));
  }
  return members;
}

Json json_from_uns(const Element& element) {
  if (const auto* array = element.as<ArrayPtr>()) return json_from_array(**array);
  const auto* members = element.as<Mapping>();
  if (members == nullptr) return nullptr;

  Json list = Json::array();
  while (const Element* item = members->find(list_key(list.size())))
    list.push_back(json_from_uns(*item));
  if (!list.empty() && list.size() == members->size()) return list;
  Json object = Json::object();
  for (const auto& [name, member] : *members) object[name] = json_from_uns(member);
  return object;
}

}  // namespace adata
