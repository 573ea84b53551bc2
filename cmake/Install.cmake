# Installs the program, its manual, its completion and the CMake package. Wrapper.cmake installs `as`.
include(CMakePackageConfigHelpers)

install(TARGETS cfinject EXPORT cfinjectTargets)
install(FILES docs/cfinject.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES cli/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME cfinject)

# The package is a tool for the build machine, so it has to be found whatever the project's target is.
set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/cfinject)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/to-install/cfinjectConfigVersion.cmake
                                 COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(EXPORT cfinjectTargets NAMESPACE cfinject:: DESTINATION ${package_dir})
install(FILES cmake/cfinjectConfig.cmake cmake/cfinjectAddSources.cmake
              ${PROJECT_BINARY_DIR}/to-install/cfinjectConfigVersion.cmake
        DESTINATION ${package_dir})
