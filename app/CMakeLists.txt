find_package(Boost CONFIG REQUIRED COMPONENTS program_options)
find_package(nlohmann_json REQUIRED)

# Everything but the mains, so that the programs and the tests share it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "main\\.cpp$")
add_library(barron-app STATIC ${sources})
compile_by_folder(barron-app)
target_include_directories(barron-app PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(barron-app
  PUBLIC barron fmt::fmt
  PRIVATE Boost::program_options nlohmann_json::nlohmann_json)

add_executable(barron-program main.cpp)
set_target_properties(barron-program PROPERTIES OUTPUT_NAME barron)
target_link_libraries(barron-program PRIVATE barron-app)

add_executable(barron-reference reference_main.cpp)
target_link_libraries(barron-reference PRIVATE barron-app barron-grids)

# barron-plot finds its package at the same place beside it, in the build tree and once installed.
set(BARRON_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python with matplotlib and h5py")
configure_file(barron-plot.in ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/barron-plot @ONLY)
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} barron_plot/*.py)
foreach(module ${modules})
  configure_file(${module} ${PROJECT_BINARY_DIR}/share/barron/python/${module} COPYONLY)
endforeach()
