cmake_minimum_required(VERSION 3.25)
project(jitscope VERSION 0.5.0 LANGUAGES C CXX ASM
  DESCRIPTION "A profiler for programs that run on a JIT and a garbage collector")

option(JITSCOPE_BUILD_PROGRAM "Build the program and its agents; the library alone depends on nothing"
  ${PROJECT_IS_TOP_LEVEL})
option(JITSCOPE_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
option(JITSCOPE_BUILD_TESTS "Build the tests" OFF)
option(JITSCOPE_BUILD_BENCH "Build the native programs of the benchmarks" OFF)
option(JITSCOPE_UNITY_BUILD "Compile each folder as one unit, which is several times faster" ON)
option(JITSCOPE_WERROR "Treat warnings as errors" OFF)
set(JITSCOPE_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/toolchain.cmake)
include(cmake/layers.cmake)

add_library(jitscope_api INTERFACE)
target_include_directories(jitscope_api INTERFACE include)

set(folders base arch injection format codemap elf perf_files capture)
if(JITSCOPE_BUILD_PROGRAM)
  include(cmake/dependencies.cmake)
  list(APPEND folders script_text runtimes symbols recorder analysis interop push cli)
endif()
foreach(folder ${folders})
  add_subdirectory(src/${folder})
endforeach()

if(JITSCOPE_BUILD_PROGRAM)
  add_subdirectory(viewer)
endif()

if(JITSCOPE_INSTALL)
  include(cmake/install.cmake)
endif()
if(JITSCOPE_BUILD_BENCH)
  add_subdirectory(bench/native)
endif()
if(JITSCOPE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
