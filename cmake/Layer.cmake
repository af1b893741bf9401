function(adata_warnings target)
  # GCC 12 warns wrongly of overlapping copies in std::string, and of linkage in unity builds.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-subobject-linkage>)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow
    -Wno-missing-field-initializers $<$<BOOL:${ADATA_WERROR}>:-Werror>)
endfunction()

# Makes src/<name> the library adata::<name>. Its headers are found as "adata/<name>/..." only by
# the targets that link it, so an include against the direction of the layers does not compile.
function(adata_layer name)
  cmake_parse_arguments(LAYER "" "" "ABOVE;USES" ${ARGN})
  set(folder ${PROJECT_SOURCE_DIR}/src/${name})
  set(include_root ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${include_root}/adata)
  file(CREATE_LINK ${folder} ${include_root}/adata/${name} SYMBOLIC)

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(adata_${name} STATIC ${sources})
  add_library(adata::${name} ALIAS adata_${name})
  target_include_directories(adata_${name} PUBLIC $<BUILD_INTERFACE:${include_root}>)
  target_compile_features(adata_${name} PUBLIC cxx_std_20)
  set_target_properties(adata_${name} PROPERTIES EXPORT_NAME ${name})
  target_link_libraries(adata_${name} PUBLIC ${LAYER_ABOVE} PRIVATE ${LAYER_USES})
  adata_warnings(adata_${name})
endfunction()
