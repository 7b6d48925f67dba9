pkg_check_modules(SLEPC REQUIRED IMPORTED_TARGET slepc petsc)
pkg_check_modules(LAPACKE REQUIRED IMPORTED_TARGET lapacke)
find_package(Boost CONFIG REQUIRED)

# A library of its own, so that only barron-reference loads PETSc.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(barron-grids STATIC ${sources})
compile_by_folder(barron-grids)
target_include_directories(barron-grids INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(barron-grids
  PUBLIC barron
  PRIVATE Boost::headers fmt::fmt PkgConfig::LAPACKE PkgConfig::SLEPC)
