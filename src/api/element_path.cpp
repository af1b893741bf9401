#include "api/element_path.hpp"

#include <sstream>

#include "core/text.hpp"

namespace adata {

std::vector<std::string> steps_in(const std::string& path) {
  std::vector<std::string> steps;
  std::istringstream text(path);
  for (std::string step; std::getline(text, step, '/');) {
    if (!step.empty()) steps.push_back(step);
  }
  return steps;
}

Error no_such_member(const std::string& parent, const std::string& name,
                     const std::vector<std::string>& names) {
  return {Code::Missing,
          {{}, parent},
          "has no member '" + name + "'",
          "Its members are: " + list_names(names)};
}

}  // namespace adata
