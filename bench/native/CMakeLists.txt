add_executable(call_cost call_cost.cpp callee.c)
target_link_libraries(call_cost PRIVATE jitscope jitscope_arch)

# The same function, as uftrace needs it.
add_library(callee_for_uftrace OBJECT callee.c)
target_compile_options(callee_for_uftrace PRIVATE -pg)
add_executable(call_cost_uftrace call_cost.cpp $<TARGET_OBJECTS:callee_for_uftrace>)
target_link_libraries(call_cost_uftrace PRIVATE jitscope jitscope_arch)

add_executable(code_rate code_rate.cpp)
target_link_libraries(code_rate PRIVATE jitscope jitscope_codemap)
add_library(empty_sampler MODULE empty_sampler.c)
target_compile_definitions(empty_sampler PRIVATE _GNU_SOURCE)

add_executable(repeat_samples repeat_samples.cpp)
target_link_libraries(repeat_samples PRIVATE jitscope_format)

add_executable(heap_trace heap_trace.cpp)
target_link_libraries(heap_trace PRIVATE jitscope)
pkg_check_modules(mono QUIET mono-2)
if(mono_FOUND)
  add_library(mono-profiler-forced MODULE forced_collections.c)
  target_include_directories(mono-profiler-forced SYSTEM PRIVATE ${mono_INCLUDE_DIRS})
endif()

add_executable(malloc_loop malloc_loop.c)
target_compile_options(malloc_loop PRIVATE -fno-builtin)

add_executable(pauses pauses.c)
