# The folder for `gcc -B`. It holds one link, `as`, to the program, which finds it relative to itself.
set(built_as_dir as-wrapper)
set(installed_as_dir ${CMAKE_INSTALL_LIBEXECDIR}/cfinject)
cmake_path(ABSOLUTE_PATH installed_as_dir BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE full_as_dir)
cmake_path(RELATIVE_PATH full_as_dir BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR} OUTPUT_VARIABLE bin_to_as_dir)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_BINDIR BASE_DIRECTORY ${full_as_dir} OUTPUT_VARIABLE as_dir_to_bin)

set_property(SOURCE cli/wrapper.c APPEND PROPERTY COMPILE_DEFINITIONS
             CFINJECT_BUILT_AS_DIR="${built_as_dir}" CFINJECT_INSTALLED_AS_DIR="${bin_to_as_dir}")

add_custom_command(
  TARGET cfinject POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E make_directory $<TARGET_FILE_DIR:cfinject>/${built_as_dir}
  COMMAND ${CMAKE_COMMAND} -E create_symlink ../cfinject $<TARGET_FILE_DIR:cfinject>/${built_as_dir}/as
  VERBATIM)

# This link leads nowhere until it is installed.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/to-install)
file(CREATE_LINK ${as_dir_to_bin}/cfinject ${PROJECT_BINARY_DIR}/to-install/as SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/to-install/as DESTINATION ${installed_as_dir})
