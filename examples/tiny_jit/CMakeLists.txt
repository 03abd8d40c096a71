cmake_minimum_required(VERSION 3.20)
project(tiny_jit CXX)

find_package(jitscope REQUIRED)

add_executable(tiny_jit compiler.cpp heap.cpp heap_profiler.cpp machine.cpp main.cpp parser.cpp profiler.cpp
  ${CMAKE_SYSTEM_PROCESSOR}/assembler.cpp)
target_compile_features(tiny_jit PRIVATE cxx_std_17)
target_include_directories(tiny_jit PRIVATE .)
target_link_libraries(tiny_jit PRIVATE jitscope::jitscope)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  # On Debian: apt-get install libvixl-dev pkg-config
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(vixl REQUIRED IMPORTED_TARGET vixl)
  target_link_libraries(tiny_jit PRIVATE PkgConfig::vixl)
  # Debian's VIXL does not export all of its virtual functions.
  target_compile_options(tiny_jit PRIVATE -fno-devirtualize -Wno-ignored-optimization-argument) # Clang ignores it.
else()
  # This assembler is one header. On Debian: apt-get install libxbyak-dev
  find_path(XBYAK_INCLUDE_DIR xbyak/xbyak.h REQUIRED)
  target_compile_definitions(tiny_jit PRIVATE XBYAK_NO_OP_NAMES)
  target_include_directories(tiny_jit SYSTEM PRIVATE ${XBYAK_INCLUDE_DIR})
endif()
