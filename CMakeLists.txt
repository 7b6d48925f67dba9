cmake_minimum_required(VERSION 4.4)
project(barron VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Ground states and Poisson's equation in high dimension")

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "barron needs GCC 16 or later, and ${CMAKE_CXX_COMPILER} is "
    "${CMAKE_CXX_COMPILER_VERSION}. Name another in CC and CXX, and remove ${PROJECT_BINARY_DIR}.")
endif()

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 23)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# Installed programs find the libraries of a cluster's modules without the modules loaded.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
find_library(CXX_RUNTIME stdc++ PATHS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES} NO_DEFAULT_PATH REQUIRED)
file(REAL_PATH ${CXX_RUNTIME} cxx_runtime)
cmake_path(GET cxx_runtime PARENT_PATH cxx_runtime_folder)
list(APPEND CMAKE_INSTALL_RPATH ${cxx_runtime_folder})
# Otherwise CMake pads the path with an empty entry, which means the current folder.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)

option(BARRON_WERROR "Treat warnings as errors" OFF)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow $<$<BOOL:${BARRON_WERROR}>:-Werror>)

option(BARRON_SANITISE "Build with the address and undefined-behaviour sanitisers" OFF)
if(BARRON_SANITISE)
  set(CMAKE_CXX_FLAGS_RELEASE "-Og -g1 -D_GLIBCXX_ASSERTIONS")
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/unity.cmake)

add_subdirectory(lib)
add_subdirectory(reference)
add_subdirectory(app)

include(cmake/install.cmake)

option(BUILD_TESTING "Build the tests" ON)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
