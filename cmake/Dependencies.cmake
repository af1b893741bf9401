include(${CMAKE_CURRENT_LIST_DIR}/LibraryDependencies.cmake)

find_package(CLI11 2.1 REQUIRED)
find_path(UTFCPP_INCLUDE_DIR utf8.h PATH_SUFFIXES utf8cpp REQUIRED)

if(ADATA_FOOTPRINTING)
  # Asking find_package for 3.4 would refuse Eigen 5.
  find_package(Eigen3 REQUIRED NO_MODULE)
  if(Eigen3_VERSION VERSION_LESS 3.4)
    message(FATAL_ERROR "Footprinting needs Eigen 3.4 or later, not ${Eigen3_VERSION}")
  endif()
  find_package(Spectra 1.0 REQUIRED)
endif()
