# From Python 3.12 on, one module serves all later versions too.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module
  OPTIONAL_COMPONENTS Development.SABIModule)
find_package(nanobind 2.4 CONFIG REQUIRED)

nanobind_add_module(_core STABLE_ABI NB_SUPPRESS_WARNINGS NOMINSIZE)
adata_sources(_core binding)
adata_internals(_core)
target_include_directories(_core PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(_core PRIVATE adata::adata)
# Other modules in the process must not see our symbols, nor we theirs.
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
if(ADATA_FOOTPRINTING)
  target_link_libraries(_core PRIVATE adata::smf)
  target_compile_definitions(_core PRIVATE ADATA_FOOTPRINTING)
else()
  set_source_files_properties(binding/footprinting.cpp PROPERTIES HEADER_FILE_ONLY ON)
endif()

install(TARGETS _core LIBRARY DESTINATION adatakit COMPONENT python EXCLUDE_FROM_ALL)
if(SKBUILD)
  # Notebooks and batch jobs often run without activating the environment that has the libraries.
  set_target_properties(_core adata PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  # A RUNPATH would hide conda's libraries from a module that is built from Debian's. It would load
  # Debian's older libcrypto, and conda's Python could then not import ssl.
  target_link_options(_core PRIVATE LINKER:--disable-new-dtags)
  install(TARGETS adata DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python EXCLUDE_FROM_ALL)
else()
  install(DIRECTORY adatakit DESTINATION . COMPONENT python EXCLUDE_FROM_ALL
    PATTERN __pycache__ EXCLUDE)
endif()
