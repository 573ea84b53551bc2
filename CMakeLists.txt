cmake_minimum_required(VERSION 3.21)
project(cfinject VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Adds exact unwind directives and symbol sizes to GNU-as text")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Program.cmake)
include(cmake/Wrapper.cmake)
include(cmake/Install.cmake)

# What find_package(cfinject) gives, for a project that builds us through FetchContent.
add_executable(cfinject::cfinject ALIAS cfinject)
include(cmake/cfinjectAddSources.cmake)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Package.cmake)
  include(CTest)
  if(BUILD_TESTING AND EXISTS ${PROJECT_SOURCE_DIR}/tests/CMakeLists.txt)
    add_subdirectory(tests)
  endif()
endif()
