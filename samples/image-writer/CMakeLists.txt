cmake_minimum_required(VERSION 3.21)
project(image_writer C ASM)
find_package(cfinject REQUIRED)

add_executable(writer writer.c)
add_custom_command(OUTPUT image.s COMMAND writer < ${PROJECT_SOURCE_DIR}/formulas.rpn > image.s
                   DEPENDS writer formulas.rpn VERBATIM)

add_executable(host host.c)
target_link_options(host PRIVATE -rdynamic)
cfinject_add_sources(host image.s twice.s)
