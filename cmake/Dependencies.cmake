include(${CMAKE_CURRENT_LIST_DIR}/LibraryDependencies.cmake)

find_package(CLI11 REQUIRED)
find_path(UTFCPP_INCLUDE_DIR utf8.h PATH_SUFFIXES utf8cpp REQUIRED)

if(ADATA_FOOTPRINTING)
  find_package(Eigen3 REQUIRED NO_MODULE)
  find_path(SPECTRA_INCLUDE_DIR Spectra/SymEigsSolver.h REQUIRED)
endif()
