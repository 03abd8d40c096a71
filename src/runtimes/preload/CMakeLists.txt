# Every process of a recorded command loads this, so it is plain C and needs only libc. Each runtime's folder
# adds the file that recognises it.
jitscope_layer(preload_headers EXCEPT ".*" USES jitscope_injection)
add_library(jitscope_preload MODULE children.c libraries.c preload.c session.c signals.c threads.c)
target_link_libraries(jitscope_preload PRIVATE jitscope_preload_headers jitscope_api ${CMAKE_DL_LIBS})
target_compile_definitions(jitscope_preload PRIVATE _GNU_SOURCE)
# Fortified functions, or a need for glibc's loader, would keep it from loading into a program that is linked to musl.
target_compile_options(jitscope_preload PRIVATE -U_FORTIFY_SOURCE -ftls-model=initial-exec)
set_target_properties(jitscope_preload PROPERTIES
  OUTPUT_NAME jitscope-preload C_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${JITSCOPE_AGENT_DIR})
add_dependencies(jitscope_agents jitscope_preload)
if(JITSCOPE_INSTALL)
  install(TARGETS jitscope_preload LIBRARY DESTINATION lib/jitscope)
endif()
