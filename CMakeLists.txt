cmake_minimum_required(VERSION 3.22)
project(adata VERSION 0.5.0 LANGUAGES CXX
  DESCRIPTION "Convert, combine and check AnnData and loom files, and footprint single molecules")

set(ADATA_FOOTPRINTING ON CACHE STRING
  "Build footprinting, which needs htslib, igraph, Eigen and Spectra: ON, OFF, or AUTO if they are found")
option(ADATA_PYTHON "Build the Python package, which needs nanobind" OFF)
option(ADATA_QUICK_START "Link HDF5 and igraph into the program where that is possible, so that it starts sooner" OFF)
option(ADATA_TESTS "Build the unit tests" OFF)
option(ADATA_FUZZER "Build the libFuzzer program, which needs clang" OFF)
option(ADATA_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# The static libraries also go into the Python module.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-fno-semantic-interposition)

include(cmake/Dependencies.cmake)
include(cmake/Embed.cmake)
include(cmake/Targets.cmake)

add_subdirectory(src)
add_subdirectory(cli)
include(cmake/Install.cmake)

if(ADATA_PYTHON)
  add_subdirectory(python)
endif()

if(ADATA_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
