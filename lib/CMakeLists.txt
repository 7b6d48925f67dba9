file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(barron STATIC ${sources})
compile_by_folder(barron)
add_library(barron::barron ALIAS barron)
target_compile_features(barron PUBLIC cxx_std_23)
target_include_directories(barron PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_link_libraries(barron
  PUBLIC MPI::MPI_CXX
  PRIVATE fmt::fmt PkgConfig::LIBHDF5 PkgConfig::HWY PkgConfig::SLEEF PkgConfig::OPENBLAS
          PkgConfig::MUPARSER ${CMAKE_DL_LIBS})
target_compile_definitions(barron PRIVATE BARRON_VERSION="${PROJECT_VERSION}")
