# Under `record --native-allocs`, every process of the command loads this before any other library. Like the preload, it
# is plain C and needs only libc.
jitscope_layer(malloc_headers EXCEPT ".*" USES jitscope_injection)
add_library(jitscope_malloc MODULE functions.c next.c operators.c symbols.c)
target_link_libraries(jitscope_malloc PRIVATE jitscope_malloc_headers ${CMAKE_DL_LIBS})
target_compile_definitions(jitscope_malloc PRIVATE _GNU_SOURCE)
# The wrappers rely on tail calls, and run before a sanitizer has started. std::bad_alloc unwinds through them.
target_compile_options(jitscope_malloc PRIVATE
  -O2 -fno-builtin -fno-sanitize=all -fasynchronous-unwind-tables -U_FORTIFY_SOURCE -ftls-model=initial-exec)
# symbols.c needs that hash table, and the symbols on pages without code.
target_link_options(jitscope_malloc PRIVATE -fno-sanitize=all -Wl,-z,now -Wl,-z,separate-code -Wl,--hash-style=gnu)
set_target_properties(jitscope_malloc PROPERTIES
  OUTPUT_NAME jitscope-malloc C_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${JITSCOPE_AGENT_DIR})
add_dependencies(jitscope_agents jitscope_malloc)
if(JITSCOPE_INSTALL)
  install(TARGETS jitscope_malloc LIBRARY DESTINATION lib/jitscope)
endif()
