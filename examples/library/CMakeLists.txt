cmake_minimum_required(VERSION 3.22)
project(busy_cells LANGUAGES CXX)

find_package(adata 0.3 REQUIRED)
add_executable(busy_cells busy_cells.cpp)
target_link_libraries(busy_cells PRIVATE adata::adata)
