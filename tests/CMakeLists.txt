# One test for each cmocka program in unit/, and one for each Python file.
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
find_library(CMOCKA_LIBRARY cmocka REQUIRED)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*_test.c)
foreach(source ${unit_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  set_target_properties(${name} PROPERTIES C_STANDARD 11 C_EXTENSIONS OFF)
  target_link_libraries(${name} PRIVATE cfinject_core ${CMOCKA_LIBRARY})
  add_test(NAME ${name} COMMAND ${name})
endforeach()

file(GLOB python_files CONFIGURE_DEPENDS test_*.py)
foreach(file ${python_files})
  get_filename_component(name ${file} NAME_WE)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest -v ${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT CFINJECT=$<TARGET_FILE:cfinject>)
endforeach()
