cmake_minimum_required(VERSION 3.25)
set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug, Release, RelWithDebInfo or MinSizeRel")
# The only place that states the version.
project(gpuready VERSION 0.1.0 LANGUAGES CXX)

option(GPUREADY_TESTS "Build the unit tests and the mock driver" OFF)
option(GPUREADY_STATIC "Link the C++ runtime statically; off where GoogleTest is a DLL" ON)
option(GPUREADY_FUZZER "Link the fuzz targets with libFuzzer" OFF)
option(GPUREADY_WARNINGS_AS_ERRORS "Fail on a compiler warning" OFF)

set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile each folder as one unit, which is much faster")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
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

include(cmake/Install.cmake)
