# What adata::adata links. It is installed too, since static libraries leave that to their users.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(ZLIB REQUIRED)
pkg_check_modules(hdf5 REQUIRED QUIET IMPORTED_TARGET hdf5>=1.10.7)

foreach(module IN ITEMS blosc gumbo libdeflate libhwy libisal liblzf libzip libzstd yaml-cpp)
  pkg_check_modules(${module} REQUIRED QUIET IMPORTED_TARGET ${module})
endforeach()

if(ADATA_FOOTPRINTING)
  foreach(module IN ITEMS htslib igraph libpng)
    pkg_check_modules(${module} REQUIRED QUIET IMPORTED_TARGET ${module})
  endforeach()
endif()
