# Builds the library cfinject_core, which the tests link too, and the program cfinject.
option(CFINJECT_STRICT "Treat compiler warnings as errors" OFF)
option(CFINJECT_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(CFINJECT_FUZZ "Build for libFuzzer, with clang; see tests/fuzz/run" OFF)

find_package(FLEX 2.6 REQUIRED)
find_package(BISON 3.6 REQUIRED)
find_package(Threads REQUIRED)
find_path(ZYDIS_INCLUDE_DIR Zydis/Zydis.h REQUIRED)
find_library(ZYDIS_LIBRARY Zydis REQUIRED)
find_path(CAPSTONE_INCLUDE_DIR capstone/capstone.h REQUIRED)
# Relocating the shared Capstone takes longer than assembling a small file.
find_library(CAPSTONE_LIBRARY NAMES libcapstone.a capstone REQUIRED)

set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
set(generated_sources)
foreach(name statement operand)
  add_custom_command(
    OUTPUT ${generated}/${name}_scanner.c
    COMMAND ${CMAKE_COMMAND} -DFLEX=${FLEX_EXECUTABLE} -DINPUT=${PROJECT_SOURCE_DIR}/lexer/${name}.l
            -DOUTPUT=${generated}/${name}_scanner.c -P ${CMAKE_CURRENT_LIST_DIR}/RunFlex.cmake
    DEPENDS lexer/${name}.l ${CMAKE_CURRENT_LIST_DIR}/RunFlex.cmake
    VERBATIM)
  bison_target(${name}_grammar parser/${name}.y ${generated}/${name}_grammar.c
               DEFINES_FILE ${generated}/${name}_grammar.h COMPILE_FLAGS "-Wall -Werror")
  list(APPEND generated_sources ${generated}/${name}_scanner.c ${BISON_${name}_grammar_OUTPUTS})
endforeach()
set_source_files_properties(${generated_sources} PROPERTIES COMPILE_OPTIONS
                            "-Wno-conversion;-Wno-sign-compare;-Wno-unused-parameter;-Wno-unused-function;-Wno-unused-but-set-variable")

set(folders support lexer parser isa writers frame emit check cli)
list(TRANSFORM folders REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/\\1/*.c" OUTPUT_VARIABLE patterns)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
list(FILTER sources EXCLUDE REGEX "/cli/main\\.c$")

add_library(cfinject_core STATIC ${sources} ${generated_sources})
add_executable(cfinject cli/main.c)
set_target_properties(cfinject_core cfinject PROPERTIES C_STANDARD 11 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF)
target_include_directories(cfinject_core PUBLIC ${PROJECT_SOURCE_DIR} ${generated})
target_include_directories(cfinject_core SYSTEM PUBLIC ${ZYDIS_INCLUDE_DIR} ${CAPSTONE_INCLUDE_DIR})
target_link_libraries(cfinject_core PUBLIC ${ZYDIS_LIBRARY} ${CAPSTONE_LIBRARY} Threads::Threads)
target_link_libraries(cfinject PRIVATE cfinject_core)
target_compile_definitions(cfinject_core PUBLIC _GNU_SOURCE CFINJECT_VERSION="${PROJECT_VERSION}"
                           CFINJECT_HOST="${CMAKE_SYSTEM_PROCESSOR}-linux-gnu")
target_compile_options(cfinject_core PUBLIC -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                       -Wstrict-prototypes -Wformat=2 -Wvla $<$<BOOL:${CFINJECT_STRICT}>:-Werror>)

if(CFINJECT_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_options(cfinject_core PUBLIC ${sanitizers})
  target_link_options(cfinject_core PUBLIC ${sanitizers})
else()
  # At a fixed address, Capstone's tables need no relocation at start-up.
  target_link_options(cfinject PRIVATE -no-pie)
  # The hot paths cross many small files.
  include(CheckIPOSupported)
  check_ipo_supported(RESULT can_optimize_whole)
  set_target_properties(cfinject_core cfinject PROPERTIES INTERPROCEDURAL_OPTIMIZATION_RELEASE ${can_optimize_whole})
endif()

if(CFINJECT_FUZZ)
  # Reaching the real limits takes seconds under the sanitizers.
  target_compile_definitions(cfinject_core PUBLIC EXPANSION_LIMIT_DIVISOR=200)
  target_compile_options(cfinject_core PRIVATE -fsanitize=fuzzer-no-link)
  add_executable(filter_fuzzer EXCLUDE_FROM_ALL tests/fuzz/filter_fuzzer.c)
  target_link_libraries(filter_fuzzer PRIVATE cfinject_core -fsanitize=fuzzer)
endif()
