cmake_minimum_required(VERSION 3.25)
include(cmake/conda.cmake)
project(lockstep VERSION 1.0.0 LANGUAGES CXX)

option(LOCKSTEP_TESTS "Build the test suite" OFF)
option(LOCKSTEP_WERROR "Treat warnings as errors" OFF)

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/layers.cmake)

add_subdirectory(src)

if(LOCKSTEP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
