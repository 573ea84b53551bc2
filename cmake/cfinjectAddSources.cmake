# cfinject_add_sources(<target> <source>... [OPTIONS <option>...])
#
# Passes each assembly source through cfinject and adds the result to <target>. See docs/builds.md.
cmake_policy(PUSH)
cmake_policy(VERSION 3.21)

function(_cfinject_find_triple result)
  set(line "${CMAKE_ASM_COMPILER_ARG1} ${CMAKE_ASM_FLAGS}")
  if(CMAKE_ASM_COMPILER_TARGET AND CMAKE_ASM_COMPILE_OPTIONS_TARGET)
    string(APPEND line " ${CMAKE_ASM_COMPILE_OPTIONS_TARGET}${CMAKE_ASM_COMPILER_TARGET}")
  endif()
  separate_arguments(flags NATIVE_COMMAND "${line}")
  execute_process(COMMAND ${CMAKE_ASM_COMPILER} ${flags} -dumpmachine OUTPUT_VARIABLE triple
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  # gcc names its default target even when a flag picks another.
  if("-m32" IN_LIST flags)
    string(REGEX REPLACE "^x86_64" "i686" triple ${triple})
  elseif(flags MATCHES "-march=rv32")
    string(REGEX REPLACE "^riscv64" "riscv32" triple ${triple})
  elseif("-EL" IN_LIST flags)
    string(REGEX REPLACE "^mips-" "mipsel-" triple ${triple})
  elseif("-EB" IN_LIST flags)
    string(REGEX REPLACE "^mipsel-" "mips-" triple ${triple})
  endif()
  set(${result} ${triple} PARENT_SCOPE)
endfunction()

# cfinject reads what the assembler reads, so a .S file goes through cpp first. It is compiled with -E and the
# target's flags, in a library whose one "object" is the text; CMake then tracks the headers.
function(_cfinject_add_preprocessing library target source)
  add_library(${library} OBJECT EXCLUDE_FROM_ALL ${source})
  foreach(property COMPILE_DEFINITIONS COMPILE_OPTIONS INCLUDE_DIRECTORIES)
    set_property(TARGET ${library} PROPERTY ${property} "$<TARGET_PROPERTY:${target},${property}>")
  endforeach()
  target_compile_options(${library} PRIVATE -E)
  get_property(is_position_independent TARGET ${target} PROPERTY POSITION_INDEPENDENT_CODE)
  set_property(TARGET ${library} PROPERTY POSITION_INDEPENDENT_CODE ${is_position_independent})
endfunction()

function(cfinject_add_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" OPTIONS)
  if(NOT CMAKE_ASM_COMPILER_LOADED)
    message(FATAL_ERROR "cfinject_add_sources needs the ASM language: add it to project()")
  endif()
  _cfinject_find_triple(triple)
  set(directories "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
  set(includes "$<$<BOOL:${directories}>:-I$<JOIN:${directories},$<SEMICOLON>-I>>")

  foreach(source IN LISTS given_UNPARSED_ARGUMENTS)
    # As elsewhere in CMake, a relative name that is no source file is a generated one.
    if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${source})
      cmake_path(ABSOLUTE_PATH source NORMALIZE)
    else()
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} NORMALIZE)
    endif()
    cmake_path(GET source PARENT_PATH source_folder)
    cmake_path(GET source STEM LAST_ONLY stem)
    string(MD5 digest ${source})
    string(SUBSTRING ${digest} 0 8 digest)
    set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}.cfinject/${digest})
    set(output ${folder}/${stem}.s)
    file(MAKE_DIRECTORY ${folder})

    set(library)
    if(source MATCHES "\\.S$")
      set(library ${target}_cpp_${digest})
      _cfinject_add_preprocessing(${library} ${target} ${source})
      set(source $<TARGET_OBJECTS:${library}>)
    endif()
    add_custom_command(
      OUTPUT ${output}
      COMMAND cfinject::cfinject --target ${triple} "${includes}" -I${source_folder} ${given_OPTIONS}
              --depfile ${output}.d -o ${output} ${source}
      DEPENDS ${source} ${library} cfinject::cfinject
      DEPFILE ${output}.d
      COMMAND_EXPAND_LISTS VERBATIM)
    # The assembler still has to find what `.include` and `.incbin` name.
    set_property(SOURCE ${output} APPEND PROPERTY COMPILE_OPTIONS -I${source_folder})
    if(CMAKE_ASM_COMPILER_ID MATCHES "Clang")
      set_property(SOURCE ${output} APPEND PROPERTY COMPILE_OPTIONS -Qunused-arguments) # those for cpp
    endif()
    target_sources(${target} PRIVATE ${output})
  endforeach()
endfunction()

cmake_policy(POP)
