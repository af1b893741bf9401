#include "ops/element_path.hpp"

#include <sstream>

#include "core/text.hpp"

namespace adata {

std::vector<std::string> parts_of_path(const std::string& path) {
  std::vector<std::string> parts;
  std::istringstream text(path);
  for (std::string part; std::getline(text, part, '/');) {
    if (!part.empty()) parts.push_back(part);
  }
  return parts;
}

Element element_at(const Dataset& dataset, const std::string& path) {
  Element element = slots_of(dataset);
  std::string reached;
  for (const std::string& name : parts_of_path(path)) {
    Mapping members;
    if (const auto* mapping = element.as<Mapping>()) members = *mapping;
    if (const auto* table = element.as<Table>()) members = table->columns;
    if (const auto* records = element.as<Records>()) {
      for (const auto& field : records->fields) members.set(field.name, field.value);
    }
    if (!members.contains(name)) throw no_such_member(reached, name, members.names());
    element = *members.find(name);
    reached = join_path(reached, name);
  }
  return element;
}

Error no_such_member(const std::string& parent, const std::string& name,
                     const std::vector<std::string>& names) {
  return {Code::Missing,
          {{}, parent},
          "has no member '" + name + "'",
          "Its members are: " + list_names(names)};
}

}  // namespace adata
