cmake_minimum_required(VERSION 3.20)
project(smooth C)

find_program(CONVGEN convgen REQUIRED)

set(kernel ${CMAKE_CURRENT_BINARY_DIR}/smooth)
add_custom_command(
  OUTPUT ${kernel}.c ${kernel}.h
  COMMAND ${CONVGEN} ${CMAKE_CURRENT_SOURCE_DIR}/smooth.json -o ${kernel}.c --target native --depfile ${kernel}.d
  DEPENDS smooth.json
  DEPFILE ${kernel}.d
  VERBATIM)

add_executable(smooth main.c ${kernel}.c)
target_include_directories(smooth PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
