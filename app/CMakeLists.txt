find_package(Boost REQUIRED COMPONENTS program_options)
find_package(nlohmann_json REQUIRED)

# Everything but the mains, so that the programs and the tests share it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "main\\.cpp$")
add_library(barron-app STATIC ${sources})
target_include_directories(barron-app PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(barron-app
  PUBLIC barron fmt::fmt
  PRIVATE Boost::program_options nlohmann_json::nlohmann_json)

add_executable(barron-program main.cpp)
set_target_properties(barron-program PROPERTIES OUTPUT_NAME barron)
target_link_libraries(barron-program PRIVATE barron-app)

add_executable(barron-reference reference_main.cpp)
target_link_libraries(barron-reference PRIVATE barron-app barron-grids)
