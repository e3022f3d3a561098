# What `cmake --install` and the .deb hold. tools/python/CMakeLists.txt has the wheel's part.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# The program stays beside its companions, and the PATH gets a link to it.
set(COVERSEEK_COMPANION_DIR ${CMAKE_INSTALL_LIBEXECDIR}/coverseek)
install(TARGETS ${COVERSEEK_PROGRAMS} DESTINATION ${COVERSEEK_COMPANION_DIR})
file(RELATIVE_PATH program
  ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/coverseek/coverseek)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/link)
file(CREATE_LINK ${program} ${PROJECT_BINARY_DIR}/link/coverseek SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/link/coverseek TYPE BIN)

install(TARGETS coverseek_library coverseek_base coverseek_cpu coverseek_devices coverseek_exchange
  EXPORT coverseek INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/coverseek TYPE INCLUDE)
install(FILES CHANGELOG.md LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/coverseek)
install(EXPORT coverseek NAMESPACE coverseek:: FILE targets.cmake DESTINATION ${config_dir})
configure_package_config_file(cmake/coverseek-config.cmake.in package/coverseek-config.cmake
  INSTALL_DESTINATION ${config_dir} PATH_VARS COVERSEEK_COMPANION_DIR)
write_basic_package_version_file(package/coverseek-config-version.cmake
  COMPATIBILITY SameMinorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${config_dir})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The coverseek authors")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Finds other versions of a song among a million tracks, on the CPU or with CUDA.")
  set(CPACK_DEBIAN_PACKAGE_SECTION sound)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS # to link the library
    "libdeflate-dev, libfmt-dev, libhwy-dev, libsqlite3-dev, libtbb-dev, libutf8proc-dev, \
libxxhash-dev, pkg-config")
  include(CPack)
endif()
