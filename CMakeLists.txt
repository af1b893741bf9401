cmake_minimum_required(VERSION 3.22)
project(adata VERSION 0.1.0 LANGUAGES CXX)

option(ADATA_TESTS "Build the unit tests" OFF)
option(ADATA_WERROR "Treat compiler warnings in src/ as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

include(cmake/Dependencies.cmake)
include(cmake/Embed.cmake)
include(cmake/Layer.cmake)

add_subdirectory(src)

if(ADATA_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
