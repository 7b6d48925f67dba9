find_package(GTest REQUIRED)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit-tests ${unit_sources})
compile_by_folder(unit-tests)
target_link_libraries(unit-tests PRIVATE barron-app GTest::gtest GTest::gmock PkgConfig::MUPARSER)

add_library(chain-plugin MODULE EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/docs/examples/chain_plugin.c)
target_link_libraries(chain-plugin PRIVATE m)
add_executable(bench-formulas EXCLUDE_FROM_ALL bench/formulas.cpp)
target_link_libraries(bench-formulas PRIVATE barron fmt::fmt)
target_compile_definitions(bench-formulas PRIVATE CHAIN_PLUGIN="$<TARGET_FILE:chain-plugin>")
add_dependencies(bench-formulas chain-plugin)
add_executable(bench-flow-kernel EXCLUDE_FROM_ALL bench/flow_kernel.cpp)
target_link_libraries(bench-flow-kernel PRIVATE barron fmt::fmt PkgConfig::OPENBLAS)

set(environment OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none
  OMPI_MCA_mpi_yield_when_idle=1 BARRON_BUILD=${PROJECT_BINARY_DIR})
foreach(ranks 1 2 3)
  add_test(NAME unit-${ranks} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
    $<TARGET_FILE:unit-tests> --gtest_brief=1)
endforeach()

file(GLOB sessions CONFIGURE_DEPENDS cli/test_*.py)
foreach(session ${sessions})
  string(REGEX REPLACE ".*/test_(.*)\\.py" "\\1" area ${session})
  add_test(NAME cli-${area} COMMAND /usr/bin/python3 -B -m pytest -q -p no:cacheprovider ${session})
  set_tests_properties(cli-${area} PROPERTIES LABELS ${area})
endforeach()

get_directory_property(all_tests TESTS)
set_tests_properties(${all_tests} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 900)
