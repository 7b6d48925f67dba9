include(CMakePackageConfigHelpers)

install(TARGETS barron-program barron-reference)
install(PROGRAMS ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/barron-plot TYPE BIN)
cmake_path(SET plot_folder NORMALIZE ${CMAKE_INSTALL_BINDIR}/../share/barron/python)
install(DIRECTORY app/barron_plot DESTINATION ${plot_folder}
  FILES_MATCHING PATTERN "*.py" PATTERN __pycache__ EXCLUDE)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR} OPTIONAL)
install(DIRECTORY jobs examples DESTINATION ${CMAKE_INSTALL_DATADIR}/barron USE_SOURCE_PERMISSIONS
  REGEX "/(build|local|quickstart)\\.sh$" EXCLUDE)

# Users write <barron/solve/solve.hpp>, while the headers name each other without the first part.
set(header_folder ${CMAKE_INSTALL_INCLUDEDIR}/barron)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/barron)
install(DIRECTORY lib/ DESTINATION ${header_folder} FILES_MATCHING REGEX "\\.h(pp)?$"
  PATTERN "*-inl.hpp" EXCLUDE)
install(TARGETS barron EXPORT barronTargets
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} ${header_folder})
install(EXPORT barronTargets NAMESPACE barron:: DESTINATION ${package_folder})
write_basic_package_version_file(barronConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/barronConfig.cmake cmake/dependencies.cmake
  ${PROJECT_BINARY_DIR}/barronConfigVersion.cmake DESTINATION ${package_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The barron project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "openmpi-bin, python3-h5py, python3-matplotlib")
# What find_package(barron) needs.
string(JOIN ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS pkg-config libopenmpi-dev libhdf5-openmpi-dev
  libopenblas-dev liblapacke-dev libhwy-dev libsleef-dev libmuparser-dev libfmt-dev)
include(CPack)
