adata_layer(base ABOVE fmt::fmt nlohmann_json::nlohmann_json Threads::Threads USES OpenSSL::Crypto)
target_compile_definitions(adata_base PRIVATE ADATA_VERSION="${PROJECT_VERSION}")
target_include_directories(adata_base SYSTEM PRIVATE ${UTFCPP_INCLUDE_DIR})

adata_layer(model ABOVE adata::base USES PkgConfig::libhwy)
# Highway includes this file once per instruction set.
set_source_files_properties(model/nonzero.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

adata_layer(store ABOVE adata::model
  USES PkgConfig::hdf5 ZLIB::ZLIB PkgConfig::blosc PkgConfig::libdeflate PkgConfig::libisal
       PkgConfig::liblzf PkgConfig::libzip PkgConfig::libzstd)

adata_layer(formats ABOVE adata::store USES PkgConfig::gumbo ZLIB::ZLIB ${CSV_LIBRARY})

adata_layer(ops ABOVE adata::formats)

adata_layer(schema ABOVE adata::ops USES OpenSSL::Crypto PkgConfig::yaml-cpp)
file(GLOB registries CONFIGURE_DEPENDS schema/registries/*.yaml)
list(SORT registries COMPARE NATURAL)
adata_embed(adata_schema adata/schema/builtin_registries.hpp adata::schema::builtin_registry_texts
  ${registries})

add_library(adata::adata ALIAS adata_schema)

adata_layer(numeric ABOVE adata::base USES Eigen3::Eigen PkgConfig::libhwy PkgConfig::igraph)
target_include_directories(adata_numeric SYSTEM PRIVATE ${SPECTRA_INCLUDE_DIR})
set_source_files_properties(numeric/hmm_kernel.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

adata_layer(smf ABOVE adata::adata adata::numeric USES PkgConfig::htslib PkgConfig::libpng)
set(page page.html page.css plot.js figures.js page.js)
list(TRANSFORM page PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/smf/report/page/)
adata_embed(adata_smf adata/smf/report/page_assets.hpp adata::smf::figures::page_assets ${page})

adata_layer(cli ABOVE adata::smf USES CLI11::CLI11)

add_executable(adata main.cpp)
target_link_libraries(adata PRIVATE adata::cli)
set_target_properties(adata PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
adata_warnings(adata)
