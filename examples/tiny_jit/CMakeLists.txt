cmake_minimum_required(VERSION 3.20)
project(tiny_jit CXX)

find_package(jitscope REQUIRED)

# The assembler is one header. On Debian: apt-get install libxbyak-dev
find_path(XBYAK_INCLUDE_DIR xbyak/xbyak.h REQUIRED)

add_executable(tiny_jit compiler.cpp heap.cpp heap_profiler.cpp machine.cpp main.cpp parser.cpp profiler.cpp)
target_compile_features(tiny_jit PRIVATE cxx_std_17)
target_compile_definitions(tiny_jit PRIVATE XBYAK_NO_OP_NAMES)
target_include_directories(tiny_jit SYSTEM PRIVATE ${XBYAK_INCLUDE_DIR})
target_link_libraries(tiny_jit PRIVATE jitscope::jitscope)
