find_package(GTest REQUIRED)
pkg_check_modules(MUPARSER REQUIRED IMPORTED_TARGET muparser)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit-tests ${unit_sources})
target_link_libraries(unit-tests PRIVATE barron-app GTest::gtest GTest::gmock PkgConfig::MUPARSER)

add_library(chain-plugin MODULE EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/docs/examples/chain_plugin.c)
target_link_libraries(chain-plugin PRIVATE m)
add_executable(bench-formulas EXCLUDE_FROM_ALL bench/formulas.cpp)
target_link_libraries(bench-formulas PRIVATE barron fmt::fmt)
target_compile_definitions(bench-formulas PRIVATE CHAIN_PLUGIN="$<TARGET_FILE:chain-plugin>")
add_dependencies(bench-formulas chain-plugin)
