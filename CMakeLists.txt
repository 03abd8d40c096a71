cmake_minimum_required(VERSION 3.25)
project(jitscope VERSION 0.1.0 LANGUAGES C CXX)

option(JITSCOPE_BUILD_TESTS "Build the tests" OFF)
option(JITSCOPE_WERROR "Treat warnings as errors" OFF)
set(JITSCOPE_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/toolchain.cmake)
include(cmake/layers.cmake)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(ZLIB REQUIRED)
find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(libdw REQUIRED IMPORTED_TARGET libdw)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
find_library(IBERTY_LIBRARY iberty REQUIRED)
find_path(RAPIDJSON_INCLUDE_DIR rapidjson/document.h REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_writer.hpp REQUIRED)

add_library(jitscope_api INTERFACE)
target_include_directories(jitscope_api INTERFACE include)

foreach(folder format codemap elf capture runtimes/v8 symbols launch analysis interop cli)
  add_subdirectory(src/${folder})
endforeach()

if(JITSCOPE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
