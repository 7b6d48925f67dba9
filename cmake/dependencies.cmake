# What the library links. The build reads this, and so does find_package(barron).
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
# In C++23, std::format would add ten seconds to the compilation of each file that uses it.
find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(HWY REQUIRED IMPORTED_TARGET libhwy)
pkg_check_modules(SLEEF REQUIRED IMPORTED_TARGET sleef)
pkg_check_modules(MUPARSER REQUIRED IMPORTED_TARGET muparser)
pkg_check_modules(OPENBLAS REQUIRED IMPORTED_TARGET openblas lapacke)
# Not under the prefix HDF5, whose variables a user's find_package(HDF5) sets.
pkg_search_module(LIBHDF5 REQUIRED IMPORTED_TARGET hdf5-openmpi hdf5)
