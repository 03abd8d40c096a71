add_executable(call_cost call_cost.cpp callee.c)
target_link_libraries(call_cost PRIVATE jitscope)

# The same function, as uftrace needs it.
add_library(callee_for_uftrace OBJECT callee.c)
target_compile_options(callee_for_uftrace PRIVATE -pg)
add_executable(call_cost_uftrace call_cost.cpp $<TARGET_OBJECTS:callee_for_uftrace>)
target_link_libraries(call_cost_uftrace PRIVATE jitscope)

add_executable(code_rate code_rate.cpp)
target_link_libraries(code_rate PRIVATE jitscope jitscope_codemap)
add_library(empty_sampler MODULE empty_sampler.c)
target_compile_definitions(empty_sampler PRIVATE _GNU_SOURCE)
