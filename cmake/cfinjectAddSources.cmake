# cfinject_add_sources(<target> <source>... [OPTIONS <option>...])
#
# Passes each assembly source through cfinject and adds the result to <target>. See docs/builds.md.
cmake_policy(PUSH)
cmake_policy(VERSION 3.21)

function(_cfinject_find_triple result driver)
  execute_process(COMMAND ${driver} -dumpmachine OUTPUT_VARIABLE triple OUTPUT_STRIP_TRAILING_WHITESPACE
                  COMMAND_ERROR_IS_FATAL ANY)
  # gcc names its default target even when a flag picks another.
  if("-m32" IN_LIST driver)
    string(REGEX REPLACE "^x86_64" "i686" triple ${triple})
  elseif(driver MATCHES ";-march=rv32")
    string(REGEX REPLACE "^riscv64" "riscv32" triple ${triple})
  elseif("-EL" IN_LIST driver)
    string(REGEX REPLACE "^mips-" "mipsel-" triple ${triple})
  elseif("-EB" IN_LIST driver)
    string(REGEX REPLACE "^mipsel-" "mips-" triple ${triple})
  endif()
  set(${result} ${triple} PARENT_SCOPE)
endfunction()

# The compiler as CMake runs it on assembly, without a target's own flags.
function(_cfinject_find_driver result)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  separate_arguments(flags NATIVE_COMMAND "${CMAKE_ASM_COMPILER_ARG1} ${CMAKE_ASM_FLAGS} ${CMAKE_ASM_FLAGS_${type}}")
  if(CMAKE_ASM_COMPILER_TARGET AND CMAKE_ASM_COMPILE_OPTIONS_TARGET)
    list(APPEND flags ${CMAKE_ASM_COMPILE_OPTIONS_TARGET}${CMAKE_ASM_COMPILER_TARGET})
  endif()
  if(CMAKE_SYSROOT)
    list(APPEND flags --sysroot=${CMAKE_SYSROOT})
  endif()
  set(${result} ${CMAKE_ASM_COMPILER} ${flags} PARENT_SCOPE)
endfunction()

# Each value of a target's property, with `flag` before it.
function(_cfinject_flags result target property flag)
  set(values "$<TARGET_PROPERTY:${target},${property}>")
  set(${result} "$<$<BOOL:${values}>:${flag}$<JOIN:${values},$<SEMICOLON>${flag}>>" PARENT_SCOPE)
endfunction()

# cfinject reads what the assembler reads, so a .S file goes through cpp first.
function(_cfinject_preprocess target driver source output)
  _cfinject_flags(includes ${target} INCLUDE_DIRECTORIES -I)
  _cfinject_flags(definitions ${target} COMPILE_DEFINITIONS -D)
  set(is_library "$<IN_LIST:$<TARGET_PROPERTY:${target},TYPE>,SHARED_LIBRARY$<SEMICOLON>MODULE_LIBRARY>")
  set(is_pic "$<OR:${is_library},$<BOOL:$<TARGET_PROPERTY:${target},POSITION_INDEPENDENT_CODE>>>")
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${driver} "$<${is_pic}:${CMAKE_ASM_COMPILE_OPTIONS_PIC}>" "$<TARGET_PROPERTY:${target},COMPILE_OPTIONS>"
            "${definitions}" "${includes}" -E -MD -MF ${output}.d -MQ ${output} -o ${output} ${source}
    DEPENDS ${source}
    DEPFILE ${output}.d
    COMMAND_EXPAND_LISTS VERBATIM)
endfunction()

function(cfinject_add_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" OPTIONS)
  if(NOT CMAKE_ASM_COMPILER_LOADED)
    message(FATAL_ERROR "cfinject_add_sources needs the ASM language: add it to project()")
  endif()
  _cfinject_find_driver(driver)
  _cfinject_find_triple(triple "${driver}")
  _cfinject_flags(includes ${target} INCLUDE_DIRECTORIES -I)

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

    if(source MATCHES "\\.(S|sx)$")
      _cfinject_preprocess(${target} "${driver}" ${source} ${folder}/${stem}.i)
      set(source ${folder}/${stem}.i)
    endif()
    add_custom_command(
      OUTPUT ${output}
      COMMAND cfinject::cfinject --target ${triple} "${includes}" -I${source_folder} ${given_OPTIONS}
              --depfile ${output}.d -o ${output} ${source}
      DEPENDS ${source} cfinject::cfinject
      DEPFILE ${output}.d
      COMMAND_EXPAND_LISTS VERBATIM)
    # The assembler still has to find what `.include` and `.incbin` name.
    set_property(SOURCE ${output} APPEND PROPERTY COMPILE_OPTIONS -I${source_folder})
    target_sources(${target} PRIVATE ${output})
  endforeach()
endfunction()

cmake_policy(POP)
