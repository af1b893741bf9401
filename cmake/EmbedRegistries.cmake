# Builds the YAML files in src/schema/registries into adata::schema, in the order of their versions.
file(GLOB registries CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/schema/registries/*.yaml)
list(SORT registries COMPARE NATURAL)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${registries})

set(literals "")
foreach(registry IN LISTS registries)
  file(READ ${registry} text)
  string(APPEND literals "R\"yaml(${text})yaml\",\n")
endforeach()

file(CONFIGURE OUTPUT builtin_registries.cpp @ONLY CONTENT [[
#include "adata/schema/builtin_registries.hpp"

std::span<const std::string_view> adata::schema::builtin_registry_texts() {
  static constexpr std::string_view kTexts[] = {@literals@};
  return kTexts;
}
]])
target_sources(adata_schema PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/builtin_registries.cpp)
