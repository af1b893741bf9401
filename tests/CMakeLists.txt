find_package(GTest REQUIRED)
find_library(RAPIDCHECK_LIBRARY rapidcheck REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit_tests ${sources})
target_link_libraries(unit_tests PRIVATE
  adata::smf GTest::gmock GTest::gtest ZLIB::ZLIB ${RAPIDCHECK_LIBRARY})
# The tests' own code needs no speed, and this way compiles several times faster.
set_target_properties(unit_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(unit_tests PRIVATE -O0)
add_test(NAME unit_tests COMMAND unit_tests)

add_executable(record_step tools/record_step.cpp)
target_link_libraries(record_step PRIVATE adata::adata)
target_compile_options(record_step PRIVATE -O0)
