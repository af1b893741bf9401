# Builds text files into a target: `function`, declared in `header`, returns their texts in order.
function(adata_embed target header function)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  set(literals "")
  foreach(path IN LISTS ARGN)
    file(READ ${path} text)
    string(APPEND literals "R\"embedded(${text})embedded\",\n")
  endforeach()

  cmake_path(GET header STEM name)
  file(CONFIGURE OUTPUT ${name}.cpp @ONLY CONTENT [[
#include "@header@"

std::span<const std::string_view> @function@() {
  static constexpr std::string_view kTexts[] = {@literals@};
  return kTexts;
}
]])
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  # So that editing a text compiles nothing else.
  set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp
    PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -Wno-overlength-strings)
endfunction()

# Joins a TypeScript program and the parts of D3 that it imports into one script.
function(adata_bundle main output)
  cmake_path(GET main PARENT_PATH folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.ts)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})
  execute_process(
    COMMAND ${CMAKE_COMMAND} -E env NODE_PATH=${D3_MODULES}
      ${ESBUILD} ${main} --bundle --minify --target=es2022 --main-fields=module,main --log-level=error
      "--banner:js=/* Includes D3, copyright Mike Bostock, under the BSD 3-Clause licence. */"
    OUTPUT_VARIABLE script COMMAND_ERROR_IS_FATAL ANY)
  file(CONFIGURE OUTPUT ${output} CONTENT "@script@" @ONLY)
endfunction()
