#include "validate/registry.hpp"

#include <fnmatch.h>

#include "adata/error.hpp"
#include "core/text.hpp"
#include "io/text_source.hpp"

namespace adata::schema {

bool Key::matches(const std::string& actual_name) const {
  std::string pattern;
  for (const char c : name) pattern += c == '*' ? std::string{c} : std::string{'\\', c};
  return ::fnmatch(pattern.c_str(), actual_name.c_str(), 0) == 0;
}

std::vector<std::string> Registry::stages_up_to(const std::string& stage) const {
  if (!stages.contains(stage)) {
    throw UsageError("the registry has no stage '" + stage + "'",
                     "Choose from " + list_names(stages.names()));
  }
  std::vector<std::string> order;
  Named<bool> seen;
  const auto visit = [&](auto& self, const std::string& name) -> void {
    if (seen.contains(name)) return;
    seen.set(name, true);
    for (const std::string& earlier : stages.find(name)->needs) self(self, earlier);
    order.push_back(name);
  };
  visit(visit, stage);
  return order;
}

Registry load_registry(const Path& path) {
  if (path.empty()) return builtin_registries().back();
  return parse_registry(read_text_file(path, {4, "a registry"}), path.string(),
                        builtin_registries());
}

const std::vector<Registry>& builtin_registries() {
  static const std::vector<Registry> registries = [] {
    std::vector<Registry> parsed;
    for (const std::string_view text : builtin_registry_texts()) {
      parsed.push_back(parse_registry(std::string(text), "the built-in registry", parsed));
    }
    return parsed;
  }();
  return registries;
}

}  // namespace adata::schema
