find_package(GTest REQUIRED)
find_library(RAPIDCHECK_LIBRARY rapidcheck REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit_tests ${sources})
target_link_libraries(unit_tests PRIVATE
  adata::adata GTest::gmock GTest::gtest PkgConfig::hdf5 ZLIB::ZLIB ${RAPIDCHECK_LIBRARY})
if(ADATA_FOOTPRINTING)
  file(GLOB sources CONFIGURE_DEPENDS unit/smf/*.cpp)
  target_sources(unit_tests PRIVATE ${sources} fuzz/targets.cpp fuzz/replay_test.cpp)
  target_compile_definitions(unit_tests PRIVATE
    ADATA_FOOTPRINTING ADATA_FUZZ_INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/fuzz/inputs")
  target_link_libraries(unit_tests PRIVATE adata::smf PkgConfig::htslib PkgConfig::libdeflate)
endif()
# The tests' own code needs no speed, and this way compiles several times faster.
set_target_properties(unit_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(unit_tests PRIVATE -O0)
adata_internals(unit_tests)
add_test(NAME unit_tests COMMAND unit_tests)

add_executable(record_step tools/record_step.cpp)
target_link_libraries(record_step PRIVATE adata::adata)
target_compile_options(record_step PRIVATE -O0)

add_library(faults MODULE tools/faults.cpp)
target_link_libraries(faults PRIVATE ${CMAKE_DL_LIBS})

# Otherwise it is only compiled, so that the linters see it.
add_library(fuzzer_main OBJECT fuzz/main.cpp)
if(ADATA_FUZZER)
  add_executable(fuzzer fuzz/targets.cpp)
  target_link_libraries(fuzzer PRIVATE fuzzer_main adata::smf PkgConfig::libdeflate ZLIB::ZLIB -fsanitize=fuzzer)
  adata_internals(fuzzer)
endif()

function(add_example name library)
  add_executable(${name} ../examples/library/${name}.cpp)
  target_link_libraries(${name} PRIVATE ${library})
  target_compile_options(${name} PRIVATE -O0)
endfunction()
add_example(busy_cells adata::adata)
add_example(tour adata::adata)
if(ADATA_FOOTPRINTING)
  add_example(footprints adata::smf)
endif()
