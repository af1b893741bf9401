# adata::adata is the library. find_package(adata COMPONENTS smf) adds footprinting, as adata::smf.
string(COMPARE EQUAL "${adata_FIND_COMPONENTS}" smf ADATA_FOOTPRINTING)
if(ADATA_FOOTPRINTING AND NOT EXISTS ${CMAKE_CURRENT_LIST_DIR}/smfTargets.cmake)
  set(adata_FOUND FALSE)
  set(adata_NOT_FOUND_MESSAGE "This adata was built without footprinting")
  return()
endif()

include(${CMAKE_CURRENT_LIST_DIR}/LibraryDependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/adataTargets.cmake)
if(ADATA_FOOTPRINTING)
  include(${CMAKE_CURRENT_LIST_DIR}/smfTargets.cmake)
endif()
