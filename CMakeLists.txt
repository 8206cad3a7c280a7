cmake_minimum_required(VERSION 3.25)
project(gpuready VERSION 0.1.0 LANGUAGES CXX)

option(GPUREADY_TESTS "Build the unit tests and the mock driver" OFF)
option(GPUREADY_WARNINGS_AS_ERRORS "Fail on a compiler warning" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
# With GNU extensions, `linux` is a macro.
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(cmake/Dependencies.cmake)
include(cmake/Options.cmake)
add_subdirectory(src)

if(GPUREADY_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

install(TARGETS gpuready)
